package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import org.junit.jupiter.api.Test;

/** Tables in which two rows can have one key: under a deferrable key, or with INHERITS children. */
class PostgresSharedKeyTest extends PostgresLogFixture {
  @Test
  void aDeferrableKeyIsFollowedThroughShiftsAndSwaps() {
    pipeline(ALL, MIRROR, HISTORY);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    tidemark("cdc", "setup").succeeds().quietly();
    run();
    assertFollows(
        "UPDATE t SET id = 3 - id",
        "UPDATE t SET id = id + 1",
        "UPDATE t SET v = 'c' WHERE id = 2");
    assertThat(history(), is("1a 1b 2b 2a 2b 2c* 3a*"));
    pipeline(ALL, MIRROR);
    assertFollows(
        "BEGIN; INSERT INTO t VALUES (2, 'twin'); DELETE FROM t WHERE v = 'twin'; COMMIT");
    assertFollows(
        "INSERT INTO t SELECT n, 'x' FROM generate_series(10, 1500) n", "UPDATE t SET id = id + 1");
  }

  @Test
  void aNewChildIsLoadedByFollowingTheAdvice() {
    table("(1, 'a')");
    run();
    commitEach(
        "CREATE TABLE child (extra int) INHERITS (t)", "INSERT INTO child VALUES (2, 'b', 0)");
    PrintedFix fix = PrintedFix.of(tidemark("run").fails(1, "TM217", "child").err(), "TM217");
    source.execute(fix.statements());
    assertStopsUntilRefreshed("the child table child has rows");
    assertFollows(
        "UPDATE t SET v = v || '!'",
        "INSERT INTO child VALUES (3, 'c', 0)",
        "DELETE FROM t WHERE id = 2");
    commitEach("CREATE TABLE grandchild () INHERITS (child)");
    setup();
    assertFollows("INSERT INTO grandchild VALUES (4, 'd', 0)");
    // The row is in both tables for a time, and the last change to its key is a delete.
    assertFollows("INSERT INTO child SELECT id, 'moved' FROM ONLY t", "DELETE FROM ONLY t");
    assertThat(copy(), is("1moved 3c 4d"));
    commitEach("ALTER TABLE grandchild NO INHERIT child");
    assertStopsUntilRefreshed("dropped or detached");
  }

  @Test
  void aKeyThatParentAndChildBothHaveStopsTheRun() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "CREATE PUBLICATION tidemark_src FOR ALL TABLES",
        "INSERT INTO t VALUES (1, 'a')");
    run();
    assertFollows(
        "CREATE TABLE child (PRIMARY KEY (id)) INHERITS (t)", "INSERT INTO child VALUES (2, 'b')");
    commitEach("INSERT INTO child VALUES (1, 'twin')");
    tidemark("run").fails(1, "TM218", "(id) = '1' is in more than one row");
    tidemark("run", "--full-refresh")
        .fails(1, "(id) = '1' is in more than one row", "different keys");
    commitEach("UPDATE child SET id = 3 WHERE id = 1");
    run("--full-refresh");
    assertThat(copy(), is("1a 2b 3twin"));
  }
}
