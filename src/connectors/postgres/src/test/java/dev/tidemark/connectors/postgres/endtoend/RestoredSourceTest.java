package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.PrintedFix;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor's source goes back to a backup, and gives its numbers out again. */
class RestoredSourceTest extends PostgresLogFixture {
  @BeforeEach
  void loadTwentyRows() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "INSERT INTO t SELECT generate_series(1, 20), 'old'");
    entities("t: {read: {sync: {mode: incremental, cursor: id}}}");
    pipeline(ALL, "{{ sink('dst', 'copy', strategy: 'merge') }}");
    run();
  }

  private void restoreAndFillTo(int top) {
    source.execute(
        "DELETE FROM t WHERE id > 10",
        "INSERT INTO t SELECT generate_series(11, " + top + "), 'new'");
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 25})
  void anotherRowAtTheWatermarkGivesItAway(int top) {
    restoreAndFillTo(top);

    PrintedFix fix = PrintedFix.of(run().warns("restored").err(), "TM516");
    tidemark(fix.command("verify")).succeeds().prints("9 different");

    assertMirrored();
    runIdle().quietly();
  }

  @Test
  void aSourceThatIsStillBehindIsFollowedFromItsTop() {
    restoreAndFillTo(15);

    PrintedFix fix = PrintedFix.of(run().err(), "TM516");
    tidemark(fix.command("state set", "--yes")).succeeds();
    tidemark(fix.command("verify")).succeeds();
    source.execute("INSERT INTO t VALUES (16, 'next')");
    run().quietly();

    assertMirrored();
  }

  @Test
  void aFolderCannotBeRepairedAndIsLoadedAgain() {
    edit("connections.yml", "dst:", "lake: {connector: localfiles, root: lake}\ndst:");
    pipeline(ALL, "{{ sink('lake', 'copy', duplicates: 'accept') }}");
    run("--full-refresh");
    restoreAndFillTo(25);

    PrintedFix fix = PrintedFix.of(run().err(), "TM516");
    edit(PIPELINE, "duplicates", fix.setting("truncate") + ", duplicates");
    tidemark(fix.command("run")).succeeds();

    assertThat(
        parquet("lake", "SELECT * FROM files ORDER BY id"), is(source.rows("TABLE t ORDER BY id")));
  }

  @Test
  void aDeletedRowAndANewColumnAreNoSign() {
    source.execute("DELETE FROM t WHERE id = 20", "INSERT INTO t VALUES (21, 'next')");
    run().quietly();
    edit(PIPELINE, "strategy", "schema_policy: 'additive', strategy");
    source.execute("ALTER TABLE t ADD n int DEFAULT 7", "INSERT INTO t VALUES (22, 'next')");

    assertThat(run().err(), not(containsString("TM516")));
    assertThat(rows("SELECT max(id) FROM copy"), is("22"));
  }
}
