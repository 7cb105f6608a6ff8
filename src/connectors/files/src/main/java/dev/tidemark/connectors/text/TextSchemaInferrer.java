package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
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
 * Combines the profiles of text files into one schema. The format of an ambiguous value is decided
 * by its own column, or else by the other columns of its file, or else by the same column in the
 * other files of this run and of earlier runs.
 */
final class TextSchemaInferrer {
  /** A file's dialect. Each column's format is added when it has been decided. */
  private record Draft(
      TextDialect dialect,
      List<TextFileRange> pieces,
      List<String> commas,
      List<String> monthFirst) {
    InferredTextSchema.Entry entry(Map<String, String> checked) {
      return new InferredTextSchema.Entry(
          dialect.with(commas, monthFirst, checked).toJson(), pieces);
    }
  }

  /** A column whose format cannot be decided from its own file. */
  private record Undecided(
      Draft draft, ColumnProfile column, AmbiguousValueInference inference, ExampleValue example) {}

  private final ReadSpec read;
  private final boolean declares;
  private final FileProfiler.Settings settings;
  private final Map<String, DataType> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, FormatChoice> evidence = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, ColumnProfile> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<ColumnProfile> profiles = new LinkedHashSet<>();
  private final Set<String> unwanted = new LinkedHashSet<>();
  private final Map<TextDialect, TextDialect> dialects = new HashMap<>();
  private final List<Draft> drafts = new ArrayList<>();
  private final List<Undecided> undecided = new ArrayList<>();
  private long records;

  TextSchemaInferrer(ReadSpec read, RememberedSchema remembered, long pieceBytes) {
    this.read = read;
    declares = !read.columns().isEmpty();
    evidence.putAll(remembered.evidence());
    if (remembered.declared() == declares) {
      remembered.columns().forEach(this::recall);
    }
    Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    types.putAll(known);
    read.columns().forEach(declaration -> types.put(declaration.name(), declaration.type()));
    settings = new FileProfiler.Settings(types, pieceBytes);
  }

  private void recall(String name, String type) {
    profile(name);
    if (!type.isEmpty()) {
      known.put(name, RememberedSchema.typeOf(type));
    }
  }

  private ColumnProfile profile(String name) {
    ColumnProfile profile = byName.computeIfAbsent(name, ColumnProfile::new);
    profiles.add(profile);
    return profile;
  }

  /** Reads files in parallel, but adds them in order, so that the result is deterministic. */
  void addAll(List<TextFile> files) {
    int threads = read.connection().options().get(ConnectionSpec.MAX_CONCURRENCY);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    ExecutorService rangePool =
        Executors.newFixedThreadPool(Math.min(threads, Runtime.getRuntime().availableProcessors()));
    try {
      Deque<CompletableFuture<FileProfiler>> running = new ArrayDeque<>();
      for (TextFile file : files) {
        running.add(
            CompletableFuture.supplyAsync(
                () -> ParallelFileProfiler.of(file, settings, rangePool), pool));
        if (running.size() > 2 * threads) {
          add(running.remove().join());
        }
      }
      running.forEach(file -> add(file.join()));
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      pool.shutdownNow();
      rangePool.shutdownNow();
    }
  }

  private void add(FileProfiler file) {
    records += file.count();
    if (unwanted.isEmpty()) {
      unwanted.addAll(file.unwanted());
    }
    TextDialect shared = dialects.computeIfAbsent(file.dialect(), same -> same);
    Draft draft = new Draft(shared, file.pieces(), new ArrayList<>(), new ArrayList<>());
    drafts.add(draft);
    Map<String, FormatChoice> byTopic = new HashMap<>();
    for (FileColumnProfile column : file.columns()) {
      column
          .inferences()
          .forEach(
              inference ->
                  byTopic.merge(inference.topic(), inference.evidence(), FormatChoice::and));
    }
    for (FileColumnProfile column : file.columns()) {
      ColumnProfile profile = profile(column.name());
      profile.add(column);
      for (AmbiguousValueInference inference : column.inferences()) {
        FormatChoice inFile = byTopic.getOrDefault(inference.topic(), FormatChoice.NONE);
        chooseFormat(draft, profile, inference, inference.evidence().or(inFile));
      }
    }
    if (profiles.size() > RawRecord.MAX_FIELDS) {
      throw new TidemarkException(RawRecord.tooWide(0).problemIn(file.file()));
    }
  }

  private void chooseFormat(
      Draft draft, ColumnProfile column, AmbiguousValueInference inference, FormatChoice inFile) {
    ExampleValue example = inference.ambiguousValue(inFile);
    FormatChoice shown =
        example != null && inFile.isDecided() && inference.trusts(inFile)
            ? inFile
            : inference.evidence();
    if (shown != FormatChoice.NONE) {
      evidence.merge(inference.stateKey(column), shown, FormatChoice::and);
    }
    if (example == null) {
      applyFormat(draft, column, inference, inference.likeliest(inFile), null);
    } else if (inFile == FormatChoice.NONE) {
      undecided.add(new Undecided(draft, column, inference, example));
    } else {
      applyFormat(
          draft, column, inference, inference.trusts(inFile) ? inFile : FormatChoice.BOTH, example);
    }
  }

  private static void applyFormat(
      Draft draft,
      ColumnProfile column,
      AmbiguousValueInference inference,
      FormatChoice choice,
      @Nullable ExampleValue example) {
    column.add(inference, choice, example);
    if (choice == FormatChoice.OTHER) {
      (inference instanceof DecimalMarkInference ? draft.commas() : draft.monthFirst())
          .add(column.name());
    }
  }

  InferredTextSchema finish() {
    for (Undecided pending : undecided) {
      AmbiguousValueInference inference = pending.inference();
      FormatChoice choice =
          evidence.getOrDefault(
              inference.stateKey(pending.column()), inference.conventionalChoice());
      FormatChoice trusted = inference.trusts(choice) ? choice : FormatChoice.BOTH;
      applyFormat(pending.draft(), pending.column(), inference, trusted, pending.example());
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
      profile(column.name()).requireUnambiguous(column.type());
      boolean hasType = records > 0 || known.containsKey(column.name());
      types.put(column.name(), hasType ? TypeNames.exact(column.type()) : "");
      if (TextOptions.rejects(read.options()) && column.kind() != TypeKind.TEXT) {
        checked.put(column.name(), TypeNames.exact(column.type()));
      }
    }
    Map<Draft, InferredTextSchema.Entry> distinct = new HashMap<>();
    List<InferredTextSchema.Entry> entries = new ArrayList<>();
    for (Draft draft : drafts) {
      entries.add(distinct.computeIfAbsent(draft, absent -> draft.entry(checked)));
    }
    String state =
        new RememberedSchema(RememberedSchema.FORMAT, declares, types, evidence).toJson();
    return new InferredTextSchema(new Schema(columns), entries, state, records, warnings);
  }

  private Column inferred(ColumnProfile profile, List<Problem> warnings) {
    DataType earlier = known.get(profile.name());
    DataType type = earlier == null ? profile.inferred() : profile.widen(earlier);
    if (earlier == null && type.kind() == TypeKind.TEXT) {
      profile.readAsTextWarning(read.key()).ifPresent(warnings::add);
    }
    return Column.of(profile.name(), type);
  }

  private Column declared(ColumnDeclaration declaration, List<Problem> warnings) {
    String name = declaration.name();
    if (!byName.containsKey(name) && records > 0) {
      String what = "no record of " + read.key() + " has the key " + Problem.quote(name);
      what += ", so it is NULL in every row";
      String fix = NameSuggestions.among(name, unwanted);
      warnings.add(new Problem(ErrorCode.ABSENT_FIELD, what, declaration.place(), fix));
    }
    DataType earlier = known.get(name);
    boolean zoned =
        earlier == null ? profile(name).isZoned() : earlier.kind() == TypeKind.TIMESTAMPTZ;
    return declaration.type().kind() == TypeKind.TIMESTAMP && zoned
        ? Column.of(name, DataType.of(TypeKind.TIMESTAMPTZ))
        : declaration.column();
  }
}
