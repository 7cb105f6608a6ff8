package dev.tidemark.engine;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.run.FlowLauncher;
import dev.tidemark.engine.run.FlowOutcome;
import dev.tidemark.engine.run.JobExecutor;
import dev.tidemark.engine.run.RunOptions;
import dev.tidemark.engine.run.StateEditor;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.InMemoryConnector;
import dev.tidemark.spi.testing.InMemoryDatabase;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.testing.InMemoryStateStore;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the engine on in-memory fakes. The source table {@code t} has the columns {@code id}, {@code
 * v} and the cursor {@code ts}. It is merged into the table {@code copy}, and appended to the table
 * {@code log}, where a row that is delivered twice shows.
 */
abstract class EngineFixture {
  static final String MERGE = "strategy: merge, keys: [id]";
  static final String APPEND = "duplicates: accept";

  /** The engine logs each failure with its stack trace, and these tests cause thousands. */
  private static final Logger ENGINE_LOG = Logger.getLogger("dev.tidemark.engine");

  @TempDir Path folder;
  final InMemoryDatabase source = new InMemoryDatabase();
  final InMemoryDatabase target = new InMemoryDatabase();
  StateStore state = new InMemoryStateStore();
  JobExecutor executor = new SequentialExecutor();

  /** The settings of each sink of {@code t}, in the order in which they publish. */
  final Map<String, String> sinks = new LinkedHashMap<>();

  String queryText = "SELECT *";
  private String readSettings;
  private Clock clock;
  private int runs;

  @BeforeEach
  void createProject() {
    ENGINE_LOG.setLevel(Level.OFF);
    setTime("2025-01-01T12:00:00Z");
    cursorOf("timestamp");
    sync("");
    sinks.put("copy", MERGE);
    sinks.put("log", APPEND);
  }

  @AfterEach
  void closeDatabases() {
    source.close();
    target.close();
  }

  void setTime(String instant) {
    clock = Clock.fixed(Instant.parse(instant), ZoneOffset.UTC);
    source.setTime(clock.instant());
  }

  static Schema columns(String cursorType) {
    return Schema.of(column("id", "bigint"), column("v", "varchar"), column("ts", cursorType));
  }

  static Column column(String name, String type) {
    return Column.of(name, TypeNames.parse(type).orElseThrow());
  }

  /** Makes the table anew, with another type of cursor. */
  void cursorOf(String type) {
    source.createTable("t", columns(type), "id");
  }

  /** Reads by the cursor, with these settings added under {@code sync}. */
  void sync(String settings) {
    read("sync: {mode: incremental, cursor: ts, " + settings + "}");
  }

  void read(String settings) {
    readSettings = settings;
  }

  /** Inserts or updates rows such as "1|a|2024-01-01", in one transaction. */
  void put(String... rows) {
    source.begin().put("t", rows).commit();
  }

  /** Adds a row for each day from the 1st of January 2024 to {@code days}. Its id is that day. */
  void fillDays(int days) {
    put(
        IntStream.rangeClosed(1, days)
            .mapToObj(day -> day + "|a|" + LocalDate.of(2024, 1, day))
            .toArray(String[]::new));
  }

  ConnectionSpec connection(String name, InMemoryDatabase database) {
    ConnectionSpec spec =
        new ConnectorUnderTest(folder, database.settings() + ", retry: {base_delay: 1ms}")
            .connectionSpec();
    return new ConnectionSpec(
        name,
        spec.connector(),
        spec.capabilities(),
        spec.options(),
        spec.secrets(),
        spec.directory());
  }

  FlowInput input(InMemoryDatabase database, String table) {
    ReadSpec read = new ConnectorUnderTest(folder, database.settings()).readSpec(readSettings);
    return new FlowInput(
        new ReadSpec(connection("src", database), table, read.options(), read.sync()), null);
  }

  FlowOutput output(FlowInput from, String table, String settings) {
    Options options =
        new ConnectorUnderTest(folder, target.settings()).writeSpec(settings).options();
    return new FlowOutput(
        new PassThroughQuery(from.key().entity(), from.key(), queryText),
        new WriteSpec(connection("dst", target), table, options, "test"));
  }

  /** The flow from an input into {@link #sinks}. */
  Flow flowOf(FlowInput input) {
    return new Flow(
        List.of(input),
        sinks.entrySet().stream()
            .map(sink -> output(input, sink.getKey(), sink.getValue()))
            .toList());
  }

  List<Flow> flows() {
    return List.of(flowOf(input(source, "t")));
  }

  Source open(ReadSpec read) {
    return new InMemoryConnector().source(read);
  }

  /** The id that the latest run or edit had. */
  String runId() {
    return String.format(Locale.ROOT, "20250101T000000000Z-%06x", runs);
  }

  private ProjectSpec project(List<Flow> flows) {
    runs++;
    Map<EntityKey, ReadSpec> reads = new HashMap<>();
    flows.forEach(flow -> flow.inputs().forEach(input -> reads.put(input.key(), input.read())));
    StateSpec stateSpec =
        new StateSpec(
            "memory", Options.of(Map.of(), FileLine.of("project.yml")), null, folder.toString());
    return new ProjectSpec(
        new RunIdentity(runId(), clock.instant()),
        "test",
        folder,
        stateSpec,
        List.of(),
        reads,
        flows);
  }

  private static ProgressListener listener(CallScript script, Set<ErrorCode> warnings) {
    return new ProgressListener() {
      @Override
      public void warn(Problem warning) {
        warnings.add(warning.code());
      }

      @Override
      public boolean isCancelled() {
        return script.isCancelled();
      }
    };
  }

  /** Loads one slice, or all of a change log, as {@code tidemark run} does. */
  static RunOptions oneSlice() {
    return new RunOptions(1, false, 1, false, null);
  }

  /** Loads every slice, with at most {@code parallel} of them in one commit. */
  static RunOptions allSlices(int parallel) {
    return new RunOptions(1000, false, parallel, false, null);
  }

  static RunOptions atMost(int slices, int parallel) {
    return new RunOptions(slices, true, parallel, false, null);
  }

  static RunOptions fullRefresh() {
    return new RunOptions(1, false, 1, true, null);
  }

  static RunOptions reload(String from, String to) {
    return new RunOptions(1, false, 1, false, new JobRequest.Range(from, to));
  }

  /** A run that may fail. */
  RunSummary attempt(CallScript script, RunOptions options) {
    List<Flow> flows = flows();
    Set<ErrorCode> warnings = new HashSet<>();
    FlowLauncher launcher =
        new FlowLauncher(
            project(flows),
            new ScriptedBackends(script, state, this::open, clock),
            listener(script, warnings),
            executor);
    launcher.expect(flows);
    List<FlowOutcome> outcomes = flows.stream().map(flow -> launcher.run(flow, options)).toList();
    try {
      launcher.finish();
    } catch (IllegalStateException e) {
      assertThat(e.toString(), script.isKilled(), is(true));
    }
    return new RunSummary(outcomes, warnings);
  }

  RunSummary attempt(CallScript script) {
    return attempt(script, oneSlice());
  }

  RunSummary attempt() {
    return attempt(new CallScript());
  }

  /** A run that must succeed. */
  RunSummary run(RunOptions options) {
    return attempt(new CallScript(), options).succeeds();
  }

  RunSummary run() {
    return run(oneSlice());
  }

  /** A run that the script must make fail. */
  void crash(CallScript script, RunOptions options) {
    assertThat(attempt(script, options).errors(), is(not(empty())));
    assertThat(script.allFired(), is(true));
  }

  void crash(CallScript script) {
    crash(script, oneSlice());
  }

  /** A run that must succeed, and publish to no sink. */
  RunSummary runIdle() {
    CallScript script = new CallScript();
    RunSummary summary = attempt(script).succeeds();
    assertThat("publishes", script.count("publish"), is(0L));
    return summary;
  }

  /** Edits the state of {@code t}, and returns the codes of the warnings. */
  Set<ErrorCode> edit(BiFunction<StateEditor, EntityState, StateEditor.Edit> edit) {
    CallScript script = new CallScript();
    Set<ErrorCode> warnings = new HashSet<>();
    StateEditor editor =
        new StateEditor(
            project(flows()),
            new ScriptedBackends(script, state, this::open, clock),
            listener(script, warnings));
    editor
        .apply(List.of("src.t"), stored -> edit.apply(editor, stored), shown -> {})
        .forEach(made -> made.warnings().forEach(warning -> warnings.add(warning.code())));
    return warnings;
  }

  Set<ErrorCode> setWatermark(String value) {
    return edit((editor, stored) -> editor.set(stored, value));
  }

  Set<ErrorCode> rollback(String run) {
    return edit((editor, stored) -> editor.rollback(stored, run));
  }

  Set<ErrorCode> reset() {
    return edit((editor, stored) -> editor.reset(stored, "reset"));
  }

  void loseStagingOf(String sink) {
    new InMemoryConnector().sink(output(input(source, "t"), sink, APPEND).write()).removeStaging();
  }

  static void assertRefused(ErrorCode code, Runnable action) {
    assertThat(assertThrows(TidemarkException.class, action::run).problem().code(), is(code));
  }

  /** The watermark of {@code t} with no zeros for the time of day, or "none". */
  String watermark() {
    return Objects.toString(state.read("src.t").committed().watermark(), "none")
        .replaceFirst("(T00:00)?:00\\.0+$", "");
  }

  /** The rows of a table in order, each as its id and its {@code v}, as in "1a 2b". */
  static String contents(InMemoryDatabase database, String table) {
    return database.rows(table).stream()
        .map(row -> row.split("\\|", -1))
        .sorted(
            Comparator.<String[]>comparingLong(row -> Long.parseLong(row[0]))
                .thenComparing(row -> row[1]))
        .map(row -> row[0] + row[1])
        .collect(joining(" "));
  }

  String copy() {
    return contents(target, "copy");
  }

  String log() {
    return contents(target, "log");
  }

  void assertHold(String merged, String appended) {
    assertThat(List.of(copy(), log()), contains(merged, appended));
  }

  void assertBothHold(String rows) {
    assertHold(rows, rows);
  }

  /** Each sink holds each row of the source once, and nothing is left staged. */
  void assertMirrored() {
    sinks
        .keySet()
        .forEach(sink -> assertThat(sink, contents(target, sink), is(contents(source, "t"))));
    assertThat("staged rows", target.hasStagedRows(), is(false));
  }
}
