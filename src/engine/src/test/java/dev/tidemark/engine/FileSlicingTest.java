package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.DELIVERED_AGAIN;
import static dev.tidemark.spi.problem.ErrorCode.FILES_LEFT;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.ReadSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which files a run reads of an entity that goes by modified time. */
class FileSlicingTest extends EngineFixture {
  private final InMemoryFolder inbox = new InMemoryFolder();

  @Override
  Source open(ReadSpec read) {
    return inbox;
  }

  @BeforeEach
  void goByModifiedTime() {
    read("sync: {mode: incremental}");
  }

  /** An hour of the 1st of January 2024. */
  private static Instant at(int hour) {
    return Instant.parse("2024-01-01T00:00:00Z").plus(Duration.ofHours(hour));
  }

  private void drop(String name, int hour, String... rows) {
    inbox.write(name, at(hour), rows);
  }

  @Test
  void aFileIsLoadedOnceWhateverItsTime() {
    drop("a", 9, "1|a");
    run().quietly();
    drop("b", 9, "2|a");
    drop("c", 8, "3|a");
    run().quietly();
    runIdle().quietly();
    assertBothHold("1a 2a 3a");
    assertThat(watermark(), is("2024-01-01T09:00"));
  }

  @Test
  void onlyAFileWithAnotherSizeOrTimeIsReadAgain() {
    drop("a", 1, "1|a");
    drop("b", 2, "2|a");
    drop("c", 3, "3|a");
    run();
    drop("a", 1, "1|b", "4|b");
    drop("b", 0, "2|b");
    drop("c", 3, "3|unseen");
    run();
    assertHold("1b 2b 3a 4b", "1a 1b 2a 2b 3a 4b");
  }

  @Test
  void theLaterFileWinsAMerge() {
    drop("z", 1, "1|a", "2|a");
    drop("b", 2, "1|b", "2|b");
    drop("c", 2, "2|c", "3|c");
    drop("a", 3, "3|d");
    run().quietly();
    assertThat(copy(), is("1b 2c 3d"));
  }

  @Test
  void windowsGoByModifiedTimeBetweenInitialAndUntil() {
    read(
        "sync: {mode: incremental, max_window: 2h, initial: '"
            + at(1)
            + "', until: '"
            + at(20)
            + "'}");
    IntStream.of(1, 2, 3, 4, 12, 20, 21).forEach(hour -> drop("f" + hour, hour, hour + "|a"));
    run();
    assertBothHold("2a 3a");
    drop("late", 2, "0|a");
    run(atMost(2, 2));
    assertBothHold("0a 2a 3a 4a 12a");
    run(allSlices(1));
    runIdle();
    assertBothHold("0a 2a 3a 4a 12a 20a");
  }

  @Test
  void aYoungFileWaits() {
    read("sync: {mode: incremental, min_age: 2h}");
    drop("a", 1, "1|a");
    drop("b", 9, "2|a");
    setTime(at(10).toString());
    run().warns(FILES_LEFT);
    assertBothHold("1a");
    setTime(at(11).toString());
    run().quietly();
    assertBothHold("1a 2a");
  }

  @Test
  void aFileThatChangesDuringARunWaitsForTheNext() {
    drop("a", 1, "1|a");
    drop("c", 2, "3|a");
    drop("b", 3, "2|half");
    attempt(new CallScript().before("read src", 2, () -> drop("b", 4, "2|a")))
        .succeeds()
        .warns(FILES_LEFT);
    assertBothHold("1a 3a");
    assertThat(watermark(), is("2024-01-01T02:00"));
    run().quietly();
    assertBothHold("1a 2a 3a");
  }

  @Test
  void afterAKillBeforeAnyCallEachFileIsInEachSinkOnce() {
    List<String> expected = new ArrayList<>();
    CallScript script;
    do {
      int call = expected.size() + 1;
      // Each file is older than the one before it, and so lies below the watermark.
      drop("f" + call, -call, call + "|a");
      expected.add(call + "a");
      script = new CallScript().killedAtCall(call);
      attempt(script);
      run();
      assertBothHold(String.join(" ", expected));
    } while (script.isKilled());
    assertThat(expected.size(), is(greaterThan(20)));
  }

  @Test
  void aSinkThatRefusedCatchesUpAndTheOtherGetsNoFileTwice() {
    sinks.put("copy", APPEND);
    drop("a", 2, "1|a");
    run();
    drop("b", 1, "2|a");
    drop("d", 4, "4|a");
    crash(new CallScript().before("publish dst.log", 1, CallScript::refuse));
    assertHold("1a 2a 4a", "1a");
    drop("c", 3, "3|a");
    run();
    runIdle();
    assertBothHold("1a 2a 3a 4a");
  }

  @Test
  void settingTheWatermarkSkipsOnlyTheFilesThatAreThereAndARollbackForgetsLaterOnes() {
    drop("a", 1, "1|a");
    drop("b", 3, "2|a");
    setWatermark(at(2).toString());
    drop("late", 0, "0|a");
    run();
    String first = runId();
    drop("c", 4, "3|a");
    run();
    assertThat(rollback(first), contains(DELIVERED_AGAIN));
    run();
    assertHold("0a 2a 3a", "0a 2a 3a 3a");
  }
}
