package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.CANCELLED;
import static dev.tidemark.spi.problem.ErrorCode.STAGING_LOST;
import static dev.tidemark.spi.problem.ErrorCode.WRITE_FAILED;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.oneOf;

import dev.tidemark.spi.testing.InMemoryDatabase;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Interleaves writes, open transactions and runs that fail at random calls, from fixed seeds. Each
 * version of a row has a {@code v} of its own, so a version that arrives twice shows.
 */
class InterleavingModelTest extends EngineFixture {
  private static final int SEEDS = 60;
  private static final int RUNS = 15;
  private static final List<String> CALLS =
      List.of(
          "read src",
          "prepare dst.copy",
          "write dst.second",
          "finish dst.log",
          "compareAndSet",
          "publish dst.copy",
          "publish dst.log",
          "publish dst.second");

  /** Each open transaction, with the ids that it has written. No other writer touches those. */
  private final Map<InMemoryDatabase.Transaction, Set<Integer>> open = new LinkedHashMap<>();

  /** What the source held after each commit. */
  private final Set<String> committedStates = new HashSet<>(Set.of(""));

  private Random random;
  private boolean usesTimes;
  private boolean followsLog;
  private int versions;

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void withACursorTheMergeEqualsTheSourceAndNoVersionIsAppendedTwice(int seed) {
    usesTimes = seed % 2 == 0;
    cursorOf(usesTimes ? "timestamp" : "bigint");
    sync(
        List.of("", "max_window: 2#", "max_window: 1#, lookback: 2#")
            .get(seed % 3)
            .replace("#", usesTimes ? "s" : ""));
    sinks.put("second", APPEND);
    interleave(
        seed,
        () -> {
          assertNoVersionTwice("log");
          assertNoVersionTwice("second");
        });
    assertThat(copy(), is(contents(source, "t")));
    String[] current = source.rows("t").toArray(String[]::new);
    assertThat(target.rows("log"), hasItems(current));
    assertThat(target.rows("second"), hasItems(current));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void withAChangeLogEachSinkAlwaysHoldsWhatTheSourceHeldAfterSomeCommit(int seed) {
    followsLog = true;
    cursorOf("bigint");
    read("sync: {mode: cdc, slice_changes: " + (1 + seed % 4) + "}");
    sinks.put("second", "");
    sinks.replaceAll((sink, settings) -> "strategy: merge, on_delete: delete");
    run();
    interleave(
        seed,
        () ->
            sinks
                .keySet()
                .forEach(
                    sink -> assertThat(sink, committedStates, hasItem(contents(target, sink)))));
    assertMirrored();
  }

  private void interleave(int seed, Runnable invariant) {
    random = new Random(seed);
    if (seed % 5 == 0) {
      executor = SequentialExecutor.repeatingEveryStep();
    }
    for (int i = 0; i < RUNS; i++) {
      IntStream.rangeClosed(0, random.nextInt(6)).forEach(each -> act());
      CallScript script = randomScript();
      if (seed % 7 == 0) {
        script.answering("cursorStatistics", Optional.empty());
      }
      RunSummary summary = attempt(script, atMost(1 + random.nextInt(4), 1 + random.nextInt(3)));
      if (!script.isKilled()) {
        assertThat(summary.errors(), everyItem(is(oneOf(WRITE_FAILED, STAGING_LOST, CANCELLED))));
      }
      invariant.run();
    }
    while (!open.isEmpty()) {
      end(true);
    }
    run(allSlices(8));
    invariant.run();
    runIdle();
    assertThat(target.hasStagedRows(), is(false));
  }

  private void act() {
    int choice = random.nextInt(10);
    if (choice == 0 && open.size() < 2) {
      open.put(source.begin(), new HashSet<>());
    } else if (choice < 3 && !open.isEmpty()) {
      end(random.nextInt(5) > 0);
    } else if (choice < 5 && !open.isEmpty()) {
      InMemoryDatabase.Transaction transaction = anyOpen();
      open.get(transaction).add(change(transaction));
    } else {
      InMemoryDatabase.Transaction transaction = source.begin();
      change(transaction);
      commit(transaction);
    }
  }

  private InMemoryDatabase.Transaction anyOpen() {
    return List.copyOf(open.keySet()).get(random.nextInt(open.size()));
  }

  private void end(boolean commits) {
    InMemoryDatabase.Transaction transaction = anyOpen();
    open.remove(transaction);
    if (commits) {
      commit(transaction);
    } else {
      transaction.rollback();
    }
  }

  private void commit(InMemoryDatabase.Transaction transaction) {
    transaction.commit();
    committedStates.add(contents(source, "t"));
  }

  /** Makes one change, and returns the id of its row. */
  private int change(InMemoryDatabase.Transaction transaction) {
    int version = ++versions;
    int old = random.nextInt(version);
    int choice = random.nextInt(24);
    boolean isLocked = open.values().stream().anyMatch(ids -> ids.contains(old));
    int id = choice < 12 && !isLocked ? old : version;
    // Three versions in a row share a cursor, so ties are common.
    int tick = version / 3;
    if (followsLog && choice == 0) {
      transaction.truncate("t");
    } else if (followsLog && choice < 5) {
      transaction.delete("t", Integer.toString(id));
    } else if (usesTimes) {
      transaction.put(
          "t",
          id
              + "|v"
              + version
              + "|"
              + (choice == 23
                  ? "2204-01-01"
                  : Instant.ofEpochSecond(tick).toString().replace("Z", "")));
    } else {
      transaction.put("t", id + "|v" + version + "|" + tick);
    }
    return id;
  }

  /** The application goes on writing during the run, and one thing goes wrong. */
  private CallScript randomScript() {
    CallScript script = new CallScript();
    IntStream.range(0, 3).forEach(each -> script.before("", 1 + random.nextInt(60), this::act));
    String call = CALLS.get(random.nextInt(CALLS.size()));
    int nth = 1 + random.nextInt(2);
    String sinkCall = call.equals("compareAndSet") ? "publish dst.log" : call;
    return switch (random.nextInt(9)) {
      case 0 -> script.killedAtCall(1 + random.nextInt(100));
      case 1 -> script.killedBefore(call, nth);
      case 2 -> script.killedAfter(call, nth);
      case 3 -> script.before(sinkCall, nth, CallScript::refuse);
      case 4 -> script.after(sinkCall, nth, CallScript::refuse);
      case 5 -> script.after(sinkCall, nth, CallScript::dropConnection);
      case 6 -> script.before(call, nth, () -> loseStagingOf("log"));
      case 7 -> script.cancelledAfter(call, nth);
      default -> script;
    };
  }

  private void assertNoVersionTwice(String sink) {
    List<String> rows = target.rows(sink);
    assertThat(sink, rows, is(rows.stream().distinct().toList()));
  }
}
