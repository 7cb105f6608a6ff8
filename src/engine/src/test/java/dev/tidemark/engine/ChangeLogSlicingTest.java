package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.BAD_KEY;
import static dev.tidemark.spi.problem.ErrorCode.LOG_GAP;
import static dev.tidemark.spi.problem.ErrorCode.USAGE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.testing.InMemoryConnector;
import dev.tidemark.spi.type.Schema;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Snapshots, the slices of a change log, and when the log's position is acknowledged. */
class ChangeLogSlicingTest extends EngineFixture {
  private static final String MIRROR = "strategy: merge, on_delete: delete";

  private boolean readsSecondTable;

  @Override
  List<Flow> flows() {
    if (!readsSecondTable) {
      return super.flows();
    }
    FlowInput second = input(source, "u");
    return List.of(
        super.flows().get(0), new Flow(List.of(second), List.of(output(second, "u", MIRROR))));
  }

  @BeforeEach
  void followTheLog() {
    source.createTable("t", Schema.of(column("id", "bigint"), column("v", "varchar")), "id");
    source.createTable("u", Schema.of(column("id", "bigint"), column("v", "varchar")), "id");
    read("sync: {mode: cdc, slice_changes: 2}");
    sinks.replaceAll((sink, settings) -> MIRROR);
    put("1|a", "2|a");
  }

  private ReplicationSlot slot() {
    return new InMemoryConnector().log(input(source, "t").read(), "test").slot().orElseThrow();
  }

  private String acknowledged() {
    return slot().confirmed().orElseThrow().toString();
  }

  @Test
  void aSnapshotIsFollowedByTheChangesAfterIt() {
    run().quietly();
    source.begin().put("t", "1|b", "3|a").delete("t", "2").commit();
    assertThat(run().quietly().counts("copy"), is(new RowCounts(1, 1, 1, 0)));
    runIdle();
    assertBothHold("1b 3a");
    assertThat(acknowledged(), is(watermark()));
  }

  @Test
  void changesDuringASnapshotArrive() {
    attempt(
            new CallScript()
                .after(
                    "read src.t",
                    2,
                    () -> source.begin().put("t", "2|b", "3|a").delete("t", "1").commit()))
        .succeeds();
    run();
    assertBothHold("2b 3a");
  }

  @Test
  void aBacklogIsCutOnlyBetweenTransactions() {
    run();
    put("3|a", "4|a", "5|a");
    put("6|a");
    source.begin().delete("t", "1", "2").commit();
    put("7|a");
    run(atMost(1, 1));
    assertBothHold("1a 2a 3a 4a 5a");
    run(atMost(1, 1));
    assertBothHold("3a 4a 5a 6a");
    assertThat(run().caughtUp(), is(true));
    assertMirrored();
  }

  @Test
  void theLastChangeToAKeyWinsAcrossParallelSlices() {
    run();
    put("1|b", "3|b");
    source.begin().delete("t", "1", "2").commit();
    put("1|c", "3|c");
    run(allSlices(3));
    assertBothHold("1c 3c");
  }

  @Test
  void aTruncateDeletesEveryRowBeforeItUnlessTheSinkIgnoresDeletes() {
    sinks.put("log", "strategy: merge, on_delete: ignore");
    run();
    put("3|a");
    source.begin().truncate("t").put("t", "4|a", "5|a").commit();
    source.begin().delete("t", "5").commit();
    run(allSlices(4));
    assertHold("4a", "1a 2a 3a 4a 5a");
  }

  @Test
  void thePositionMovesPastChangesToOtherTablesWithoutWritingToASink() {
    run();
    String before = acknowledged();
    source.begin().put("u", "1|u").commit();
    runIdle().quietly();
    assertThat(acknowledged(), allOf(is(watermark()), not(before)));
  }

  @Test
  void thePositionIsAcknowledgedOnlyAsFarAsItIsCommitted() {
    run();
    put("3|a", "4|a");
    put("5|a");
    crash(new CallScript().before("publish dst.copy", 2, CallScript::refuse));
    assertBothHold("1a 2a 3a 4a");
    assertThat(List.of(acknowledged(), watermark()), contains("0/2", "0/2"));
    run();
    assertMirrored();
  }

  @Test
  void afterAKillBeforeAnyCallTheSinksEqualTheSource() {
    run();
    int call = 0;
    CallScript script;
    do {
      call++;
      source.begin().put("t", "1|v" + call, (call + 2) + "|a").commit();
      source.begin().delete("t", Integer.toString(call + 1)).commit();
      script = new CallScript().killedAtCall(call);
      attempt(script);
      run();
      assertMirrored();
    } while (script.isKilled());
    assertThat(call, is(greaterThan(30)));
  }

  @Test
  void aSinkThatFellBehindCatchesUpAndTheOtherGetsNothingTwice() {
    run();
    put("1|b");
    crash(new CallScript().before("publish dst.log", 1, CallScript::refuse));
    assertHold("1b 2a", "1a 2a");
    // A second delivery of the change would overwrite this.
    target.begin().put("copy", "1|marked").commit();
    put("3|a");
    run();
    assertHold("1marked 2a 3a", "1b 2a 3a");
  }

  @Test
  void aSinkThatRefusedTheSnapshotGetsOneOfItsOwn() {
    crash(new CallScript().before("publish dst.log", 1, CallScript::refuse));
    source.begin().put("t", "3|a").delete("t", "1").commit();
    run();
    assertMirrored();
  }

  @Test
  void entitiesShareOnePassOverTheLog() {
    readsSecondTable = true;
    run();
    source.begin().put("u", "5|u").delete("t", "1").commit();
    CallScript script = new CallScript();
    attempt(script).succeeds();
    assertThat(script.count("read log"), is(1L));
    assertThat(List.of(copy(), contents(target, "u")), contains("2a", "5u"));
  }

  @Test
  void anEntityThatFailsHoldsTheSlotAndStopsNoOther() {
    readsSecondTable = true;
    run();
    String before = acknowledged();
    source.begin().put("u", "5|u").put("t", "3|a").commit();
    crash(new CallScript().before("publish dst.copy", 1, CallScript::refuse));
    assertThat(List.of(contents(target, "u"), acknowledged()), contains("5u", before));
    run();
    assertMirrored();
  }

  @Test
  void aGapStopsEveryRunUntilANewSnapshotEvenIfItsEvidenceGoes() {
    run();
    CursorValue position = slot().confirmed().orElseThrow();
    slot().drop();
    source.begin().put("t", "3|a").delete("t", "1").commit();
    attempt().fails(LOG_GAP);
    slot().confirm(position);
    attempt().fails(LOG_GAP);
    assertBothHold("1a 2a");
    run(fullRefresh());
    put("4|a");
    run().quietly();
    assertBothHold("2a 3a 4a");
  }

  @Test
  void keysThatADeleteCouldMissAreRefusedBeforeASlotIsMade() {
    sinks.put("copy", MIRROR + ", keys: [v]");
    attempt().fails(BAD_KEY);
    assertThat(slot().confirmed(), is(Optional.empty()));
  }

  @Test
  void aLogPositionCannotBeMovedByHand() {
    run();
    String first = runId();
    assertRefused(USAGE, () -> setWatermark("0/0"));
    assertRefused(USAGE, () -> rollback(first));
  }

  @Test
  void autoChoosesTheLogAndKeepsTheModeThatStateRecords() {
    read("sync: {mode: auto}");
    run();
    assertThat(watermark(), is("0/1"));
    read("");
    run();
    read("sync: {mode: auto}");
    run();
    assertThat(watermark(), is("none"));
  }
}
