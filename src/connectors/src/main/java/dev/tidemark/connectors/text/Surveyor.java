package dev.tidemark.connectors.text;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Suggestion;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Declaration;
import dev.tidemark.core.type.Kind;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the passes over single files. A value that means two things is settled by its own column,
 * else by its file's other columns, else by the same column in the other files, past and present.
 */
final class Surveyor {
  /** A file's spelling, to which each column is added once it is settled. */
  private record Draft(
      Spelling spelling, List<Piece> pieces, List<String> commas, List<String> monthFirst) {}

  /** A column that its own file does not settle. */
  private record Waiting(Draft draft, ColumnProfile column, Readings readings, Example doubt) {}

  private final ReadSpec read;
  private final boolean declares;
  private final FilePass.Terms terms;
  private final Map<String, DataType> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Choice> evidence = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, ColumnProfile> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<ColumnProfile> profiles = new ArrayList<>();
  private final Set<String> unwanted = new LinkedHashSet<>();
  private final Map<Spelling, Spelling> spellings = new HashMap<>();
  private final List<Draft> drafts = new ArrayList<>();
  private final List<Waiting> waiting = new ArrayList<>();
  private long records;

  Surveyor(ReadSpec read, Memory memory, long pieceBytes) {
    this.read = read;
    declares = !read.columns().isEmpty();
    evidence.putAll(memory.evidence());
    if (memory.declared() == declares) {
      memory.columns().forEach(this::recall);
    }
    Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    types.putAll(known);
    read.columns().forEach(declaration -> types.put(declaration.name(), declaration.type()));
    terms = new FilePass.Terms(types, pieceBytes);
  }

  private void recall(String name, String type) {
    profile(name);
    if (!type.isEmpty()) {
      known.put(name, Memory.typeOf(type));
    }
  }

  private ColumnProfile profile(String name) {
    return byName.computeIfAbsent(
        name,
        absent -> {
          profiles.add(new ColumnProfile(name));
          return profiles.get(profiles.size() - 1);
        });
  }

  /** Reads several files at once, but adds them in order, so that the answer is always the same. */
  void addAll(List<TextFile> files) {
    int threads = read.connection().options().get(ConnectionSpec.MAX_CONCURRENCY);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    ExecutorService helpers =
        Executors.newFixedThreadPool(Math.min(threads, Runtime.getRuntime().availableProcessors()));
    try {
      Deque<CompletableFuture<FilePass>> running = new ArrayDeque<>();
      for (TextFile file : files) {
        running.add(CompletableFuture.supplyAsync(() -> FileWalk.of(file, terms, helpers), pool));
        if (running.size() > 2 * threads) {
          add(running.remove().join());
        }
      }
      running.forEach(pass -> add(pass.join()));
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      pool.shutdownNow();
      helpers.shutdownNow();
    }
  }

  private void add(FilePass pass) {
    records += pass.count();
    if (unwanted.isEmpty()) {
      unwanted.addAll(pass.unwanted());
    }
    Draft draft =
        new Draft(
            spellings.computeIfAbsent(pass.spelling(), same -> same),
            pass.pieces(),
            new ArrayList<>(),
            new ArrayList<>());
    drafts.add(draft);
    Map<String, Choice> byTopic = new HashMap<>();
    for (FileColumn column : pass.columns()) {
      column
          .readings()
          .forEach(readings -> byTopic.merge(readings.topic(), readings.evidence(), Choice::and));
    }
    for (FileColumn column : pass.columns()) {
      ColumnProfile profile = profile(column.name());
      profile.add(column);
      for (Readings readings : column.readings()) {
        weigh(
            draft,
            profile,
            readings,
            readings.evidence().or(byTopic.getOrDefault(readings.topic(), Choice.NONE)));
      }
    }
    if (profiles.size() > Row.MAX_FIELDS) {
      throw new TidemarkException(Row.tooWide(0).in(pass.file()));
    }
  }

  private void weigh(Draft draft, ColumnProfile column, Readings readings, Choice inFile) {
    Example doubt = readings.doubt(inFile);
    Choice shown =
        doubt != null && inFile.isSettled() && readings.trusts(inFile)
            ? inFile
            : readings.evidence();
    if (shown != Choice.NONE) {
      evidence.merge(key(column, readings), shown, Choice::and);
    }
    if (doubt == null) {
      settle(draft, column, readings, readings.likeliest(inFile), null);
    } else if (inFile == Choice.NONE) {
      waiting.add(new Waiting(draft, column, readings, doubt));
    } else {
      settle(draft, column, readings, readings.trusts(inFile) ? inFile : Choice.BOTH, doubt);
    }
  }

  private static String key(ColumnProfile column, Readings readings) {
    return readings.topic() + column.name();
  }

  private static void settle(
      Draft draft,
      ColumnProfile column,
      Readings readings,
      Choice choice,
      @Nullable Example doubt) {
    column.add(readings, choice, doubt);
    if (choice == Choice.OTHER) {
      (readings instanceof NumberReadings ? draft.commas() : draft.monthFirst()).add(column.name());
    }
  }

  TextSurvey finish() {
    for (Waiting open : waiting) {
      Readings readings = open.readings();
      Choice choice = evidence.getOrDefault(key(open.column(), readings), readings.custom());
      settle(
          open.draft(),
          open.column(),
          readings,
          readings.trusts(choice) ? choice : Choice.BOTH,
          open.doubt());
    }
    List<Problem> warnings = new ArrayList<>();
    List<Column> columns;
    if (declares && (!profiles.isEmpty() || records > 0)) {
      columns =
          read.columns().stream().map(declaration -> declared(declaration, warnings)).toList();
    } else {
      columns = profiles.stream().map(profile -> inferred(profile, warnings)).toList();
    }
    Map<String, String> types = new LinkedHashMap<>();
    Map<String, String> checked = new LinkedHashMap<>();
    for (Column column : columns) {
      profile(column.name()).requireCertain(column.type());
      boolean told = records > 0 || known.containsKey(column.name());
      types.put(column.name(), told ? TypeNames.exact(column.type()) : "");
      if (TextOptions.rejects(read.options()) && column.kind() != Kind.TEXT) {
        checked.put(column.name(), TypeNames.exact(column.type()));
      }
    }
    Map<Draft, TextSurvey.Entry> entries = new HashMap<>();
    return new TextSurvey(
        new Schema(columns),
        drafts.stream()
            .map(draft -> entries.computeIfAbsent(draft, absent -> entry(draft, checked)))
            .toList(),
        new Memory(Memory.FORMAT, declares, types, evidence).toJson(),
        records,
        warnings);
  }

  private static TextSurvey.Entry entry(Draft draft, Map<String, String> checked) {
    return new TextSurvey.Entry(
        draft.spelling().with(draft.commas(), draft.monthFirst(), checked).toJson(),
        draft.pieces());
  }

  private Column inferred(ColumnProfile profile, List<Problem> warnings) {
    DataType earlier = known.get(profile.name());
    DataType type = earlier == null ? profile.inferred() : profile.from(earlier);
    if (earlier == null && type.kind() == Kind.TEXT) {
      profile.nearMiss(read.key()).ifPresent(warnings::add);
    }
    return Column.of(profile.name(), type);
  }

  private Column declared(Declaration declaration, List<Problem> warnings) {
    String name = declaration.name();
    if (!byName.containsKey(name) && records > 0) {
      warnings.add(
          new Problem(
              Code.ABSENT_FIELD,
              "no record of "
                  + read.key()
                  + " has the key "
                  + Problem.show(name)
                  + ", so it is NULL in every row",
              declaration.place(),
              Suggestion.among(name, unwanted)));
    }
    DataType earlier = known.get(name);
    boolean zoned = earlier == null ? profile(name).isZoned() : earlier.kind() == Kind.TIMESTAMPTZ;
    return declaration.type().kind() == Kind.TIMESTAMP && zoned
        ? Column.of(name, DataType.of(Kind.TIMESTAMPTZ))
        : declaration.column();
  }
}
