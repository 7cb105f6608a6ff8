package dev.tidemark.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.project.template.TemplateParser;
import dev.tidemark.project.template.TemplateSegment;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.sql.PipelineSpec;
import dev.tidemark.sql.SqlSecrets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fills in the template calls of one pipeline file, and separates its sinks from its query. */
final class PipelineRenderer {
  private static final List<String> FUNCTIONS =
      List.of(
          "source", "sink", "watermark", "ref", "var", "env", "secret", "run_id", "run_started_at");
  private static final int MAX_CHARACTERS = 4 << 20;
  private static final int MAX_ERRORS = 50;

  /** Stands for a {@code sink()} call. No project file can hold it. */
  private static final String SINK = "\0";

  private static final Pattern INSERT = Pattern.compile("\\s*+INSERT\\b", Pattern.CASE_INSENSITIVE);
  private static final Pattern HEADER =
      Pattern.compile(
          String.join(
              "\\s*+",
              "",
              "INSERT",
              "INTO",
              "(?:" + SINK + "|\\[",
              SINK,
              "(?:,",
              SINK,
              ")*+,?",
              "])"),
          Pattern.CASE_INSENSITIVE);

  private final ConnectionCatalog catalog;
  private final Map<String, String> vars;
  private final Set<String> pipelines;
  private final RunIdentity run;
  private final ProblemCollector problems;
  private final Set<EntityKey> sources = new LinkedHashSet<>();
  private final Set<String> refs = new LinkedHashSet<>();
  private final List<EntityKey> watermarks = new ArrayList<>();
  private final List<WriteSpec> sinks = new ArrayList<>();
  private boolean complete = true;
  private int errors;

  PipelineRenderer(
      ConnectionCatalog catalog,
      Map<String, String> vars,
      Set<String> pipelines,
      RunIdentity run,
      ProblemCollector problems) {
    this.catalog = catalog;
    this.vars = vars;
    this.pipelines = pipelines;
    this.run = run;
    this.problems = problems;
  }

  /** The pipeline, or an empty result if one of its calls has an error. */
  Optional<PipelineSpec> render(
      String name, String file, String text, List<String> tags, List<DataCheck> checks) {
    StringBuilder sql = new StringBuilder();
    for (TemplateSegment segment : TemplateParser.parse(file, text)) {
      if (segment instanceof TemplateSegment.Text plain) {
        sql.append(plain.text());
      } else if (segment instanceof TemplateSegment.Call call) {
        Optional<String> rendered = tryCall(() -> render(call));
        complete &= rendered.isPresent();
        sql.append(rendered.orElse("")).append("\n".repeat(call.lineBreaks()));
        if (sql.length() > MAX_CHARACTERS) {
          throw new TidemarkException(
              ErrorCode.UNREADABLE_PROJECT,
              "with its variables filled in, the SQL is past the limit of 4 MiB",
              call.place(),
              "keep long lists in a table or a file, and join it");
        }
        if (errors >= MAX_ERRORS) {
          return Optional.empty();
        }
      }
    }
    if (!complete) {
      return Optional.empty();
    }
    return Optional.of(
        new PipelineSpec(
            name,
            file,
            query(sql.toString(), file),
            List.copyOf(sources),
            List.copyOf(refs),
            watermarks,
            sinks,
            tags,
            checks));
  }

  private <T> Optional<T> tryCall(Supplier<T> step) {
    Optional<T> result = problems.attempt(step);
    errors += result.isEmpty() ? 1 : 0;
    return result;
  }

  private String render(TemplateSegment.Call call) {
    switch (call.name()) {
      case "source" -> {
        EntityKey key = entity(call);
        tryCall(
            () -> {
              catalog.read(key, call.options());
              return key;
            });
        sources.add(key);
        return PipelineSpec.relation(key.relation());
      }
      case "sink" -> {
        tryCall(() -> catalog.write(entity(call), call.options()))
            .flatMap(write -> write)
            .ifPresent(sinks::add);
        return SINK;
      }
      case "watermark" -> {
        watermarks.add(entity(withoutOptions(call)));
        return PipelineSpec.WATERMARK_CALL + (watermarks.size() - 1) + "()";
      }
      case "ref" -> {
        String name = known(call, "pipeline", pipelines, ErrorCode.UNKNOWN_NAME);
        refs.add(name);
        return PipelineSpec.relation(name);
      }
      case "var" -> {
        return requireNonNull(
            vars.get(known(call, "variable", vars.keySet(), ErrorCode.UNSET_VARIABLE)));
      }
      case "env" -> {
        return EnvironmentVariables.require(
            arguments(withoutOptions(call), "name").get(0), call.place());
      }
      case "secret" -> {
        return secret(withoutOptions(call));
      }
      case "run_id", "run_started_at" -> {
        arguments(withoutOptions(call));
        return call.name().equals("run_id") ? run.id() : run.startedAt().toString();
      }
      default ->
          throw new TidemarkException(
              ErrorCode.MALFORMED_TEMPLATE,
              "unknown template function " + Problem.quote(call.name()),
              call.place(),
              NameSuggestions.among(call.name(), FUNCTIONS));
    }
  }

  /** A secret is always a string, so its value can never become SQL. */
  private static String secret(TemplateSegment.Call call) {
    String name = arguments(call, "name").get(0);
    if (!name.matches("\\w+") || !call.quote().matches("'?")) {
      throw new TidemarkException(
          ErrorCode.MALFORMED_TEMPLATE,
          "secret() takes the name of an environment variable, and stands for a string",
          call.place(),
          "write {{ secret('NAME') }}, by itself or between single quotes");
    }
    String placeholder = SqlSecrets.placeholder(name);
    return call.quote().isEmpty() ? Identifiers.literal(placeholder) : placeholder;
  }

  private static String known(
      TemplateSegment.Call call, String what, Set<String> names, ErrorCode code) {
    String name = arguments(withoutOptions(call), what).get(0);
    if (!names.contains(name)) {
      String fix =
          code == ErrorCode.UNSET_VARIABLE
              ? NameSuggestions.nearest(name, names)
                  .orElse("set it under 'vars:' in project.yml, or with --vars")
              : NameSuggestions.among(name, names);
      throw new TidemarkException(
          code, "the project has no " + what + " " + Problem.quote(name), call.place(), fix);
    }
    return name;
  }

  private static EntityKey entity(TemplateSegment.Call call) {
    List<String> arguments = arguments(call, "connection", "entity");
    return new EntityKey(arguments.get(0), arguments.get(1));
  }

  private static List<String> arguments(TemplateSegment.Call call, String... names) {
    if (call.arguments().size() != names.length) {
      String usage =
          Stream.of(names)
              .map(name -> "'" + name + "'")
              .collect(joining(", ", call.name() + "(", ")"));
      throw new TidemarkException(
          ErrorCode.MALFORMED_TEMPLATE,
          call.name() + " has the wrong number of arguments",
          call.place(),
          "write " + usage);
    }
    return IntStream.range(0, names.length)
        .mapToObj(i -> OptionType.NAME.read(names[i], call.arguments().get(i)))
        .toList();
  }

  private static TemplateSegment.Call withoutOptions(TemplateSegment.Call call) {
    if (!call.options().entries().isEmpty()) {
      throw new TidemarkException(
          ErrorCode.MALFORMED_TEMPLATE,
          call.name() + " takes no options",
          call.place(),
          "remove " + Problem.quote(call.options().entries().get(0).key()));
    }
    return call;
  }

  /** Drops the {@code INSERT INTO} clause, but keeps its line breaks. */
  private static String query(String sql, String file) {
    String bare = withoutComments(sql);
    Matcher header = HEADER.matcher(bare);
    String query =
        header.lookingAt()
            ? header.group().replaceAll("[^\\n]", "") + sql.substring(header.end())
            : sql;
    Matcher insert = INSERT.matcher(withoutComments(query));
    int misplaced = insert.lookingAt() ? insert.end() : query.indexOf(SINK);
    if (misplaced >= 0) {
      FileLine place =
          new FileLine(
              file, 1 + query.substring(0, misplaced).chars().filter(c -> c == '\n').count());
      throw new TidemarkException(
          ErrorCode.MALFORMED_SQL,
          "a pipeline writes only through one INSERT INTO with sink() at its start",
          place,
          "begin with INSERT INTO {{ sink(...) }} or INSERT INTO [ {{ sink(...) }}, {{ sink(...) }}"
              + " ], then the query");
    }
    return query;
  }

  /** Replaces comments with spaces. The result is right only up to the first string literal. */
  private static String withoutComments(String sql) {
    char[] bare = sql.toCharArray();
    for (int at = 0; at < bare.length; ) {
      boolean comment = sql.startsWith("--", at) || sql.startsWith("/*", at);
      int end = comment ? TemplateParser.endOfComment(sql, at) : at + 1;
      for (; at < end; at++) {
        bare[at] = comment && bare[at] != '\n' ? ' ' : bare[at];
      }
    }
    return new String(bare);
  }
}
