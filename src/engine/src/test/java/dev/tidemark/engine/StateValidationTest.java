package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.COLUMNS_CHANGED;
import static dev.tidemark.spi.problem.ErrorCode.DELIVERED_AGAIN;
import static dev.tidemark.spi.problem.ErrorCode.ILLEGAL_PAIR;
import static dev.tidemark.spi.problem.ErrorCode.OTHER_COLUMNS;
import static dev.tidemark.spi.problem.ErrorCode.OUT_OF_STEP;
import static dev.tidemark.spi.problem.ErrorCode.QUERY_CHANGED;
import static dev.tidemark.spi.problem.ErrorCode.SCHEMA_CHANGED;
import static dev.tidemark.spi.problem.ErrorCode.SOURCE_BEHIND;
import static dev.tidemark.spi.problem.ErrorCode.STARTED_OVER;
import static dev.tidemark.spi.problem.ErrorCode.WRITE_FAILED;
import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.testing.InMemoryDatabase;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.testing.InMemoryStateStore;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a run does when its state no longer matches the source, the sinks or the project. */
class StateValidationTest extends EngineFixture {
  private InMemoryDatabase readFrom = source;

  @Override
  List<Flow> flows() {
    return List.of(flowOf(input(readFrom, "t")));
  }

  @BeforeEach
  void loadTwoRows() {
    fillDays(2);
    run();
  }

  @Test
  void lostStateIsRefusedByAnAppendUntilTheWatermarkIsSet() {
    state = new InMemoryStateStore();
    fillDays(3);
    attempt().fails(OUT_OF_STEP);
    assertBothHold("1a 2a");
    setWatermark("2024-01-02");
    run();
    assertMirrored();
  }

  @Test
  void lostStateCostsAMergeOnlyAFullRead() {
    sinks.remove("log");
    state = new InMemoryStateStore();
    RunSummary summary = run();
    assertThat(List.of(summary.rows(), summary.counts("copy")), contains(2L, RowCounts.NONE));
  }

  @Test
  void stateFromAnOlderBackupIsRefusedByAnAppendAndAcceptedByAMerge() {
    EntityState old = state.read("src.t");
    Map<String, String> chunks =
        old.chunks().stream().collect(toMap(id -> id, id -> state.chunk("src.t", id)));
    fillDays(3);
    run();
    state.compareAndSet(
        List.of(
            new StateStore.Update(
                state.read("src.t").withCommitted(old.committed()), chunks, null)));
    attempt().fails(OUT_OF_STEP);
    sinks.remove("log");
    run();
    assertBothHold("1a 2a 3a");
  }

  @Test
  void aNewSinkStopsTheRunUntilAFullRefresh() {
    sinks.remove("log");
    sinks.put("second", MERGE);
    fillDays(3);
    attempt().fails(OUT_OF_STEP);
    run(fullRefresh()).quietly();
    assertMirrored();
  }

  @Test
  void aTargetThatWasEmptiedStopsTheRun() {
    target.begin().truncate("copy").commit();
    fillDays(3);
    attempt().fails(OUT_OF_STEP);
    assertHold("", "1a 2a");
  }

  @Test
  void aTargetThatIsEmptiedDuringARunGetsNoRows() {
    fillDays(3);
    attempt(
            new CallScript()
                .after("compareAndSet", 1, () -> target.begin().truncate("copy").commit()))
        .fails(OUT_OF_STEP);
    attempt().fails(OUT_OF_STEP);
    assertHold("", "1a 2a");
  }

  @Test
  void anotherSourceDatabaseStopsTheRun() {
    try (InMemoryDatabase other = new InMemoryDatabase()) {
      other.createTable("t", columns("timestamp"), "id");
      other.begin().put("t", "9|a|2024-06-01").commit();
      readFrom = other;
      attempt().fails(OUT_OF_STEP);
      assertBothHold("1a 2a");
    }
  }

  @Test
  void aCursorOfAnotherTypeStopsTheRun() {
    cursorOf("timestamptz");
    fillDays(3);
    attempt().fails(OUT_OF_STEP);
    assertBothHold("1a 2a");
  }

  @Test
  void anotherCursorStartsOverAndWarnsOfTheAppend() {
    read("sync: {mode: incremental, cursor: id}");
    run().warns(STARTED_OVER, DELIVERED_AGAIN);
    assertHold("1a 2a", "1a 1a 2a 2a");
    assertThat(watermark(), is("2"));
  }

  @Test
  void anotherModeStartsOver() {
    sinks.remove("log");
    read("");
    run().warns(STARTED_OVER);
    assertThat(watermark(), is("none"));
    sync("");
    assertThat(run().warns(STARTED_OVER).rows(), is(2L));
  }

  @Test
  void aColumnThatIsGoneStopsTheRunUnlessThePolicyAllowsIt() {
    source.createTable("t", Schema.of(column("id", "bigint"), column("ts", "timestamp")), "id");
    put("2|2024-01-02", "3|2024-01-03");
    attempt().fails(SCHEMA_CHANGED);
    sinks.replaceAll((sink, settings) -> settings + ", schema_policy: additive");
    run().warns(COLUMNS_CHANGED, OTHER_COLUMNS);
    assertBothHold("1a 2a 3NULL");
  }

  @Test
  void aChangedQueryGetsOneWarning() {
    queryText = "SELECT * WHERE id > 0";
    runIdle().warns(QUERY_CHANGED);
    runIdle().quietly();
  }

  @Test
  void aSourceThatWasRefilledBelowTheWatermarkGetsAWarning() {
    source.begin().truncate("t").put("t", "3|a|2023-01-01").commit();
    runIdle().warns(SOURCE_BEHIND);
  }

  @Test
  void aCounterThatWasGivenOutAgainGetsAWarning() {
    sinks.remove("log");
    read("sync: {mode: incremental, cursor: id}");
    run();
    put("2|restored|2024-01-02", "3|a|2024-01-03");
    run().warns(SOURCE_BEHIND);
  }

  @Test
  void aFullRefreshThatFailsLeavesTheWatermark() {
    attempt(new CallScript().before("publish", 1, CallScript::refuse), fullRefresh())
        .fails(WRITE_FAILED)
        .warns(DELIVERED_AGAIN);
    assertThat(watermark(), is("2024-01-02"));
    runIdle();
  }

  @Test
  void aFullRefreshThatOnlySomeSinksTakeLeavesTheWatermarkToo() {
    sinks.put("copy", APPEND + ", truncate: true");
    fillDays(3);
    sync("max_window: 1d");
    crash(new CallScript().before("publish dst.log", 1, CallScript::refuse), fullRefresh());
    assertThat(List.of(copy(), watermark()), contains("1a", "2024-01-02"));
    run();
    assertMirrored();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "incremental, cursor: ts | strategy: replace",
        "incremental, cursor: ts | strategy: append",
        "incremental, cursor: ts | strategy: merge, on_delete: delete",
        "incremental, cursor: ts, on_null_cursor: load | duplicates: accept",
        "cdc | strategy: replace",
        "cdc | strategy: merge"
      })
  void aStrategyThatWouldLoseOrDoubleRowsIsRefused(String mode, String sink) {
    read("sync: {mode: " + mode + "}");
    sinks.clear();
    sinks.put("copy", sink);
    assertRefused(ILLEGAL_PAIR, flows().get(0)::checkWriteStrategies);
  }
}
