package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backfill into tables alone reads the next job's slices while a commit is published. */
class ReadAheadTest extends PostgresMirrorFixture {
  @BeforeEach
  void writeABackfillOfSixSlices() {
    cursorOf("int");
    // Each window ends in a tie, so a job needs the fingerprints of the commit before it.
    fill(12, "(i + 1) / 2");
    sync("max_window: '1', initial: 0");
    write(
        PIPELINE,
        "INSERT INTO [{{ sink('dst', 'copy', strategy: 'merge') }}, {{ sink('dst', 'history',"
            + " duplicates: 'accept') }}] "
            + ALL);
  }

  private void assertBothHoldUpTo(int id) {
    List<String> rows = source.rows("SELECT * FROM t WHERE id <= " + id + " ORDER BY id");
    assertThat(target.rows("TABLE copy ORDER BY id"), is(rows));
    assertThat(target.rows("TABLE history ORDER BY id"), is(rows));
  }

  /** Holds up the second commit until the third job has staged its rows. */
  private static FaultInjector whenTheThirdJobIsStaged() {
    CompletableFuture<Boolean> staged = new CompletableFuture<>();
    return new FaultInjector()
        .after("finish dst.history", 3, () -> staged.complete(true))
        .before("publish dst.copy", 2, () -> staged.orTimeout(1, TimeUnit.MINUTES).join());
  }

  @Test
  void theNextJobIsReadBeforeACommitEnds() {
    tidemark(whenTheThirdJobIsStaged(), "run", "--max-runs", "4")
        .succeeds()
        .quietly()
        .prints("8 read, 8 inserted", "after 4 slices");

    assertBothHoldUpTo(8);
    assertNoLeftovers();
  }

  @Test
  void theFirstCommitMayCreateOrAlterItsTargetsMeanwhile() {
    run("--max-runs", "2");
    target.execute("DROP TABLE copy");
    edit(PIPELINE, "'accept'", "'accept', truncate: true, schema_policy: 'additive'");
    edit(PIPELINE, "SELECT *", "SELECT *, 7 AS seven");
    CompletableFuture<Boolean> staged = new CompletableFuture<>();
    FaultInjector slowCommit =
        new FaultInjector()
            .after("finish dst.history", 2, () -> staged.complete(true))
            .before("publish dst.copy", 1, () -> staged.orTimeout(1, TimeUnit.MINUTES).join());

    Result result = tidemark(slowCommit, "run", "--full-refresh", "--until-caught-up").succeeds();

    assertThat(result.err(), not(containsString("TM532")));
    List<String> rows = source.rows("SELECT *, 7 FROM t ORDER BY id");
    assertThat(target.rows("TABLE copy ORDER BY id"), is(rows));
    assertThat(target.rows("TABLE history ORDER BY id"), is(rows));
  }

  @Test
  void rowsThatWereReadAheadOfARefusedCommitAreDropped() {
    FaultInjector faults =
        whenTheThirdJobIsStaged().before("publish dst.copy", 2, FaultInjector::refuse);

    tidemark(faults, "run", "--until-caught-up").fails(1, "refused on purpose");

    assertBothHoldUpTo(2);
    assertThat(watermark(), is("1"));
    assertNoLeftovers();
  }

  @ParameterizedTest
  @CsvSource({
    "publish dst.copy, 2",
    "publish dst.history, 2",
    "compareAndSet, 4",
    "compareAndSet, 5"
  })
  void aKillWithTwoJobsUnderWayLosesNothing(String step, int nth) {
    crash(whenTheThirdJobIsStaged().killedAfter(step, nth), "--until-caught-up");

    run("--until-caught-up", "--parallel-slices", "2");

    assertBothHoldUpTo(12);
    assertNoLeftovers();
  }
}
