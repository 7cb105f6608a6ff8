package dev.tidemark.project;

import static java.util.stream.Collectors.joining;

import dev.tidemark.project.mirror.MirrorContext;
import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.project.mirror.MirrorTable;
import dev.tidemark.project.mirror.TableCopy;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.sql.PipelineSpec;
import dev.tidemark.sql.QueryAnalyser;
import dev.tidemark.sql.SqlQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads a project's mirrors, and makes an ordinary pipeline of each of their tables. */
final class MirrorPipelines implements MirrorContext {
  /** Stands for the table while the template calls of a {@code select} are filled in. */
  private static final String TABLE = "tidemark_mirrored_table";

  private final ConnectionCatalog catalog;
  private final Extensions extensions;
  private final ProblemCollector problems;
  private final Consumer<ConfigNode.Entry> ignored;
  private final List<MirrorSpec> mirrors = new ArrayList<>();

  MirrorPipelines(
      ConnectionCatalog catalog,
      Extensions extensions,
      ProblemCollector problems,
      Consumer<ConfigNode.Entry> ignored) {
    this.catalog = catalog;
    this.extensions = extensions;
    this.problems = problems;
    this.ignored = ignored;
  }

  /** Checks all that needs no connection. Returns whether the file has any mirror, sound or not. */
  boolean read(ProjectFiles files, Set<String> pipelines) {
    Optional<ConfigNode.Mapping> file = problems.attempt(() -> files.yaml(MirrorSpec.FILE));
    for (ConfigNode.Entry entry : file.map(ConfigNode.Mapping::entries).orElse(List.of())) {
      problems.check(() -> MirrorSpec.read(entry, this).ifPresent(mirrors::add));
      if (pipelines.contains(entry.key())) {
        problems.add(
            ErrorCode.CONFLICT,
            Problem.quote(entry.key()) + " names both a mirror and a pipeline",
            entry.place(),
            "rename one of them");
      }
    }
    return file.map(found -> !found.entries().isEmpty()).orElse(true);
  }

  List<MirrorSpec> mirrors() {
    return mirrors;
  }

  /** Declares a table's read and write, and returns its pipeline unless its SQL has an error. */
  Optional<PipelineSpec> pipelineOf(TableCopy copy, PipelineRenderer renderer, RunIdentity run) {
    MirrorTable table = copy.table();
    if (table.source().equals(table.target())) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          table.source() + " would be copied to itself",
          copy.place(),
          "give the mirror another 'to' or 'name'");
    }
    catalog.read(table.source(), copy.read());
    catalog.claim(table.target(), copy.place());
    String relation = PipelineSpec.relation(table.source().relation());
    if (copy.select() == null) {
      return Optional.of(
          pipeline(
              copy,
              renamed(copy, copy.columns().names(), relation).orElse("SELECT * FROM " + relation)));
    }
    String text =
        "\n".repeat((int) Math.max(0, copy.place().line() - 1))
            + "SELECT "
            + copy.select()
            + "\nFROM "
            + TABLE;
    return renderer
        .render(table.pipeline(), MirrorSpec.FILE, text, List.of(), List.of())
        .map(rendered -> requireNoOtherSource(rendered, copy).sql().replace(TABLE, relation))
        .map(
            sql ->
                copy.renames()
                    ? renamed(copy, outputOf(pipeline(copy, sql), copy, run), "(" + sql + ")")
                        .orElse(sql)
                    : sql)
        .map(sql -> pipeline(copy, sql));
  }

  private static PipelineSpec requireNoOtherSource(PipelineSpec rendered, TableCopy copy) {
    if (!rendered.sources().isEmpty() || !rendered.watermarks().isEmpty()) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "a mirror's 'select' can use only the columns of its own table",
          copy.place(),
          "exclude the table, and write a pipeline for it");
    }
    return rendered;
  }

  private static PipelineSpec pipeline(TableCopy copy, String sql) {
    return new PipelineSpec(
        copy.table().pipeline(),
        MirrorSpec.FILE,
        sql,
        List.of(copy.table().source()),
        List.of(),
        List.of(),
        List.of(copy.write()),
        List.of(),
        List.of());
  }

  /**
   * The columns of a {@code select}. None if it does not fit the table, which its own run then
   * reports.
   */
  private static List<String> outputOf(PipelineSpec pipeline, TableCopy copy, RunIdentity run) {
    Map<EntityKey, Schema> columns = Map.of(copy.table().source(), copy.columns());
    try (QueryAnalyser analyser = new QueryAnalyser(run)) {
      SqlQuery query = analyser.analyse(pipeline).orElseThrow();
      return new ProblemCollector()
          .attempt(() -> query.bind(columns, columns, null, false).published().names())
          .orElse(List.of());
    }
  }

  /** Empty if every column keeps its name. */
  private static Optional<String> renamed(TableCopy copy, List<String> names, String from) {
    List<String> aliases = copy.targetNames(names);
    return aliases.equals(names)
        ? Optional.empty()
        : Optional.of(
            IntStream.range(0, names.size())
                .mapToObj(
                    i ->
                        Identifiers.quote(names.get(i))
                            + " AS "
                            + Identifiers.quote(aliases.get(i)))
                .collect(joining(", ", "SELECT ", " FROM " + from)));
  }

  @Override
  public Optional<ConnectionSpec> connection(String name, FileLine place) {
    return catalog.connection(name, place);
  }

  @Override
  public ConnectorFactory connector(ConnectionSpec connection) {
    return extensions.connector(connection.connector()).orElseThrow();
  }

  @Override
  public ReadSpec read(EntityKey key, ConfigNode.Mapping settings) {
    return catalog.readInCode(key, settings);
  }

  @Override
  public WriteSpec write(EntityKey key, ConfigNode.Mapping settings) {
    return catalog.writeInCode(key, settings);
  }

  @Override
  public void noteIgnored(ConfigNode.Entry entry) {
    ignored.accept(entry);
  }
}
