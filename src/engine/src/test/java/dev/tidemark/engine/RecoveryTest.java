package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.BUSY;
import static dev.tidemark.spi.problem.ErrorCode.CANCELLED;
import static dev.tidemark.spi.problem.ErrorCode.CLUSTER_FAILED;
import static dev.tidemark.spi.problem.ErrorCode.OVERTAKEN;
import static dev.tidemark.spi.problem.ErrorCode.RECOVERED;
import static dev.tidemark.spi.problem.ErrorCode.RETRYING;
import static dev.tidemark.spi.problem.ErrorCode.STAGING_LOST;
import static dev.tidemark.spi.problem.ErrorCode.UNAVAILABLE;
import static dev.tidemark.spi.problem.ErrorCode.WRITE_FAILED;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.notNullValue;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.run.JobSteps;
import dev.tidemark.state.testing.InMemoryStateStore;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commit protocol under crashes, lost answers, refusals, repeats and competing runs. */
class RecoveryTest extends EngineFixture {
  private static final String BEFORE = "1a";
  private static final String AFTER = "1a 2a 3a 4a";

  @BeforeEach
  void loadOneRowAndAddMore() {
    sinks.put("second", APPEND);
    fillDays(1);
    run();
    fillDays(4);
  }

  /** Adds a row that ties with the watermark, and one that is past it. */
  private void addRows(int round) {
    LocalDate day = LocalDate.of(2024, 1, 4).plusDays(round);
    put(10 * round + "|a|" + day.minusDays(1), (10 * round + 1) + "|a|" + day);
  }

  @Test
  void afterAKillBeforeAnyCallEachRowIsInEachSinkOnce() {
    run();
    int call = 0;
    CallScript script;
    do {
      addRows(++call);
      script = new CallScript().killedAtCall(call);
      attempt(script);
      run();
      assertMirrored();
      runIdle().quietly();
    } while (script.isKilled());
    assertThat(call, is(greaterThan(30)));
  }

  @Test
  void aKillBeforeAnyCallOfARecoveryIsRecoveredFromToo() {
    run();
    for (int call = 1; call <= 30; call++) {
      addRows(call);
      crash(new CallScript().killedAfter("publish dst.copy", 1));
      if (call % 2 == 0) {
        loseStagingOf("second");
      }
      attempt(new CallScript().killedAtCall(call));
      run();
      assertMirrored();
    }
  }

  @Test
  void noSinkPublishesBeforeTheIntentIsStored() {
    crash(new CallScript().killedBefore("compareAndSet", 1));
    assertBothHold(BEFORE);
    run().quietly();
    assertMirrored();
  }

  @Test
  void aStoredIntentIsFinishedWithoutReadingItsRowsAgain() {
    crash(new CallScript().killedAfter("compareAndSet", 1));
    assertThat(watermark(), is("2024-01-01"));
    source.begin().delete("t", "2", "3").commit();
    run().warns(RECOVERED);
    assertBothHold(AFTER);
    assertThat(watermark(), is("2024-01-04"));
  }

  @ParameterizedTest
  @CsvSource({
    "describe src, 1",
    "read src, 2",
    "ledger dst.log, 1",
    "prepare dst.log, 1",
    "write dst.second, 1",
    "finish dst.log, 2",
    "publish dst.log, 1"
  })
  void aCallThatIsRetriedAfterItsWorkIsDoneAddsNothing(String call, int nth) {
    attempt(new CallScript().after(call, nth, CallScript::dropConnection))
        .succeeds()
        .warns(RETRYING);
    assertMirrored();
  }

  @Test
  void retriesEndAtMaxAttempts() {
    CallScript down = new CallScript();
    IntStream.range(0, 5).forEach(each -> down.before("describe", 1, CallScript::dropConnection));
    attempt(down).fails(UNAVAILABLE);
    assertThat(down.count("describe"), is(3L));
    assertBothHold(BEFORE);
  }

  @Test
  void aPublishWhoseAnswerIsLostIsSettledByTheLedger() {
    attempt(new CallScript().after("publish dst.second", 1, CallScript::refuse)).succeeds();
    assertMirrored();
    assertThat(watermark(), is("2024-01-04"));
  }

  @Test
  void whenTheFirstSinkRefusesNoOtherSinkPublishes() {
    attempt(new CallScript().before("publish dst.copy", 1, CallScript::refuse)).fails(WRITE_FAILED);
    assertBothHold(BEFORE);
    assertThat(target.hasStagedRows(), is(false));
    run().quietly();
    assertMirrored();
  }

  @Test
  void sinksThatAreAheadGetNoRowTwiceWhileTheOtherCatchesUp() {
    attempt(new CallScript().before("publish dst.second", 1, CallScript::refuse))
        .fails(WRITE_FAILED);
    assertBothHold(AFTER);
    assertThat(List.of(contents(target, "second"), watermark()), contains(BEFORE, "2024-01-01"));
    put("5|a|2024-01-04", "6|a|2024-01-05");
    RunSummary summary = run().quietly();
    assertThat(
        List.of(summary.counts("log").inserted(), summary.counts("second").inserted()),
        contains(2L, 5L));
    assertMirrored();
    assertThat(state.read("src.t").committed().positions(), hasSize(1));
  }

  @Test
  void aSinkThatIsSeveralWindowsAheadGetsNoneOfThemAgain() {
    crash(new CallScript().before("publish dst.second", 1, CallScript::refuse));
    sync("max_window: 1d");
    run();
    assertThat(contents(target, "second"), is("1a 2a"));
    run(allSlices(1));
    assertMirrored();
  }

  @Test
  void aFirstLoadThatOnlyOneSinkTookIsNotGivenToThatSinkAgain() {
    sinks.clear();
    sinks.put("first", APPEND);
    sinks.put("last", APPEND);
    state = new InMemoryStateStore();
    crash(new CallScript().before("publish dst.last", 1, CallScript::refuse));
    assertThat(
        List.of(contents(target, "first"), contents(target, "last"), watermark()),
        contains(AFTER, "", "none"));
    fillDays(5);
    run();
    assertMirrored();
  }

  @Test
  void lostStagingFailsTheRunAndTheNextOneLoadsEverything() {
    attempt(new CallScript().after("compareAndSet", 1, () -> loseStagingOf("log")))
        .fails(STAGING_LOST);
    assertHold(AFTER, BEFORE);
    run();
    assertMirrored();
  }

  @Test
  void anIntentStaysOpenWhileASinkCannotBeMadeToGiveItUp() {
    crash(
        new CallScript()
            .before("publish dst.log", 1, CallScript::refuse)
            .before("abandon dst.log", 1, CallScript::refuse));
    assertThat(state.read("src.t").intent(), is(notNullValue()));
    run().warns(RECOVERED);
    assertMirrored();
  }

  @ParameterizedTest
  @CsvSource({
    "compareAndSet, 1, 1a 2b 3a 4a",
    "publish dst.copy, 1, 1a 2a 2b 3a 4a",
    "publish dst.second, 1, 1a 2a 2b 3a 4a",
    "compareAndSet, 2, 1a 2a 2b 3a 4a"
  })
  void aRunThatWasOvertakenChangesNothingWhenItResumes(String call, int nth, String appended) {
    Runnable overtake =
        () -> {
          put("2|b|2024-02-01");
          attempt(new CallScript().withoutLeases()).succeeds();
        };
    attempt(new CallScript().before(call, nth, overtake)).fails(OVERTAKEN);
    runIdle();
    assertHold("1a 2b 3a 4a", appended);
    assertThat(List.of(contents(target, "second"), watermark()), contains(appended, "2024-02-01"));
  }

  @Test
  void aPausedRunCannotPublishACommitThatAnotherRunHasAbandoned() {
    Runnable abandon =
        () ->
            crash(
                new CallScript()
                    .withoutLeases()
                    .before("publish dst.log", 1, CallScript::refuse)
                    .killedAfter("compareAndSet", 1));
    attempt(new CallScript().before("publish dst.log", 1, abandon)).fails(OVERTAKEN);
    assertHold(AFTER, BEFORE);
    run();
    assertMirrored();
  }

  @Test
  void aSecondRunOrAnEditFindsTheEntityBusy() {
    Runnable compete =
        () -> {
          attempt().fails(BUSY);
          assertRefused(BUSY, this::reset);
        };
    CallScript script = new CallScript().before("publish", 1, compete);
    attempt(script).succeeds();
    assertThat(script.allFired(), is(true));
    assertMirrored();
  }

  @Test
  void aCancelledRunLeavesNothingBehind() {
    attempt(new CallScript().cancelledAfter("finish dst.second", 1)).fails(CANCELLED);
    assertBothHold(BEFORE);
    assertThat(target.hasStagedRows(), is(false));
    run().quietly();
    assertMirrored();
  }

  @Test
  void stepsThatARunnerRepeatsAddNothing() {
    executor = SequentialExecutor.repeatingEveryStep();
    sync("max_window: 1d");
    assertThat(run(allSlices(2)).quietly().counts("log").inserted(), is(3L));
    assertMirrored();
  }

  @Test
  void aSplitWhoseResultArrivesTwiceCountsOnce() {
    executor =
        new SequentialExecutor() {
          @Override
          List<StagedSplit> readSplits(JobSteps steps, JobPlan plan) {
            List<StagedSplit> staged = super.readSplits(steps, plan);
            staged.addAll(super.readSplits(steps, plan));
            return staged;
          }
        };
    run();
    assertMirrored();
  }

  @Test
  void aJobThatARunnerStartsAgainAfterItsCommitLoadsNothing() {
    executor =
        new SequentialExecutor() {
          @Override
          public void execute(JobSteps steps, int splits) {
            super.execute(steps, splits);
            put("5|a|2024-01-05");
            super.execute(JobSteps.onRemoteWorker(steps.job()), splits);
          }
        };
    run();
    assertBothHold(AFTER);
    assertThat(watermark(), is("2024-01-04"));
  }

  @Test
  void splitsThatWereReadByAnotherPlanAreNotCommitted() {
    executor =
        new SequentialExecutor() {
          @Override
          void commit(JobSteps steps, JobPlan plan, List<StagedSplit> staged) {
            put("5|a|2024-01-05");
            JobSteps worker = JobSteps.onRemoteWorker(steps.job());
            super.commit(steps, worker.plan(worker.readWatermark().orElseThrow()), staged);
          }
        };
    attempt().fails(CLUSTER_FAILED);
    assertBothHold(BEFORE);
    assertThat(watermark(), is("2024-01-01"));
  }
}
