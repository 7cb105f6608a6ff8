package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.state.StateJson;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What holds for the change log of every database. */
public abstract class ChangeLogSuite extends ChangeLogFixture {
  /** Whether a table that is captured can be truncated. */
  protected boolean truncates() {
    return true;
  }

  /** Adds the column {@code n}, in which every row has 7. */
  protected void addColumn() {
    commitEach("ALTER TABLE t ADD n int NOT NULL DEFAULT 7");
  }

  /** Makes a change that the log cannot deliver, and then takes the way on. */
  protected void assertStops(String change, String cause) {
    commitEach(change);
    tidemark("run").fails(1, "TM218", cause, "--full-refresh");
    run("--full-refresh");
    assertMirrored();
  }

  /**
   * Inserts rows into {@code t}, and compares what the log makes of them with what a snapshot does.
   */
  protected Result assertLogEqualsSnapshot(String... inserts) {
    setup();
    run();
    commitEach(inserts);
    Result logged = run();
    List<String> rows = target.rows("SELECT c::text FROM copy c ORDER BY id");
    target.execute("DROP TABLE copy");
    run("--full-refresh");
    assertThat(rows, is(target.rows("SELECT c::text FROM copy c ORDER BY id")));
    assertThat(rows, hasSize(Integer.parseInt(source.value("SELECT count(*) FROM t"))));
    return logged;
  }

  @Test
  protected void case15OnlyTheEndOfATransactionCounts() {
    pipeline(ALL, MIRROR, HISTORY);
    table();
    run();
    commit(
        "INSERT INTO t VALUES (1, 'a')",
        "UPDATE t SET v = 'b' WHERE id = 1",
        "DELETE FROM t WHERE id = 1",
        "INSERT INTO t VALUES (2, 'a')",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (2, 'c')");
    run().quietly();
    assertThat(copy(), is("2c"));
    assertThat(history(), is("2c*"));
    runIdle().quietly();
  }

  @Test
  protected void case16CompositeKeysThatLookAlikeStayApart() {
    pipeline(ALL, MIRROR, HISTORY);
    source.execute(
        "CREATE TABLE t (a varchar(9) NOT NULL, b varchar(9) NOT NULL, v int, PRIMARY KEY (a, b))");
    setup();
    run();
    commitEach(
        "INSERT INTO t VALUES ('40', '5', 1), ('4', '05', 2), ('x,', 'y', 3), ('x', ',y', 4)",
        "UPDATE t SET v = v + 10");
    run();
    assertThat(rows("SELECT a, b, v FROM copy ORDER BY v"), is("40|5|11 4|05|12 x,|y|13 x|,y|14"));
    assertThat(
        rows(
            "SELECT string_agg(v::text, '>' ORDER BY valid_from) FROM history GROUP BY a, b ORDER"
                + " BY 1"),
        is("1>11 2>12 3>13 4>14"));
  }

  @Test
  protected void case17EveryRealChangeIsOneVersion() {
    pipeline(ALL, SOFT, HISTORY);
    table("(1, 'red')", "(2, 'same')");
    run();
    commitEach(
        "UPDATE t SET v = 'blue' WHERE id = 1",
        "UPDATE t SET v = 'red' WHERE id = 1",
        "UPDATE t SET v = 'same' WHERE id = 2",
        "DELETE FROM t WHERE id = 1");
    run();
    assertThat(soft(), is("1red- 2same"));
    commit("INSERT INTO t VALUES (1, 'red')");
    run();
    assertThat(soft(), is("1red 2same"));
    assertThat(history(), is("1red 1blue 1red 1red* 2same*"));
  }

  @Test
  protected void case18KeysChangeWithinATransaction() {
    pipeline(ALL, MIRROR, HISTORY);
    table("(1, 'a')", "(2, 'b')");
    run();
    commit("UPDATE t SET id = 9 WHERE id = 1", "UPDATE t SET id = 1 WHERE id = 2");
    run();
    assertThat(copy(), is("1b 9a"));
    assertThat(history(), is("1a 1b* 2b 9a*"));
  }

  @Test
  protected void case20ATruncateDeletesEveryRowBeforeIt() {
    pipeline(ALL, MIRROR, SOFT, HISTORY);
    table("(1, 'a')");
    run();
    if (!truncates()) {
      assertThrows(IllegalStateException.class, () -> source.execute("TRUNCATE TABLE t"));
    }
    commitEach(
        "INSERT INTO t VALUES (2, 'b')",
        truncates() ? "TRUNCATE TABLE t" : "DELETE FROM t",
        "INSERT INTO t VALUES (3, 'c')");
    run();
    assertThat(copy(), is("3c"));
    assertThat(soft(), is("1a- 2b- 3c"));
    assertThat(history(), is("1a 2b 3c*"));
  }

  @Test
  protected void case23ChangesDuringASnapshotArriveEvenIfItIsKilled() {
    entities("t: {read: {partitions: 2, sync: {mode: cdc}}}");
    table("(1, 'a')", "(2, 'a')", "(3, 'a')", "(4, 'a')", "(5, 'a')", "(6, 'a')");
    crash(new FaultInjector().killedAfter("finish dst.copy", 1));
    commit("DELETE FROM t WHERE id = 6");
    FaultInjector meanwhile =
        new FaultInjector()
            .after(
                "finish dst.copy",
                1,
                () ->
                    commitEach(
                        "INSERT INTO t VALUES (0, 'new'), (9, 'new')",
                        "UPDATE t SET v = 'b' WHERE id IN (1, 5)",
                        "DELETE FROM t WHERE id = 2",
                        "UPDATE t SET id = 2 WHERE id = 4",
                        "UPDATE t SET id = 8 WHERE id = 3"));
    tidemark(meanwhile, "run").succeeds();
    assertThat(meanwhile.allFired(), is(true));
    run();
    assertThat(copy(), is("0new 1b 2a 5b 8a 9new"));
  }

  @Test
  protected void case24ANewColumnIsAddedWhereThePolicyAllows() {
    table("(1, 'a')");
    run();
    commit("INSERT INTO t VALUES (2, 'b')");
    addColumn();
    commit("INSERT INTO t VALUES (3, 'c', 8)");
    tidemark("run").fails(1, "TM209", "'n'", "additive");
    assertThat(copy(), is("1a"));
    edit(PIPELINE, "on_delete", "schema_policy: 'additive', on_delete");
    run().warns("TM522", "verify --repair");
    assertThat(rows("SELECT id, v, n FROM copy WHERE id <> 2 ORDER BY id"), is("1|a|NULL 3|c|8"));
    run("--full-refresh");
    assertThat(rows("SELECT id, v, n FROM copy ORDER BY id"), is("1|a|7 2|b|7 3|c|8"));
  }

  /** Fields may be added to what is stored. Removing or renaming one needs a new format. */
  @Test
  protected void itsPlaceIsStoredAsInFormat1() {
    table("(1, 'a')");
    run();
    commit("INSERT INTO t VALUES (2, 'b')");
    run();
    String record =
        Sql.sqlite(folder.resolve(".tidemark/state.db"))
            .value("SELECT record FROM tidemark_state WHERE key = 'src.t'");
    Path sample =
        StoredSamples.ROOT.resolve("format-1-logs/" + sourceSettings().split("[ ,]")[1] + ".json");
    String stored = Folders.read(sample).strip();

    assertThat(StateJson.write(StateJson.readState(stored, "src.t")), is(stored));
    assertThat(fields(record), hasItems(fields(stored).toArray(String[]::new)));
  }

  private static List<String> fields(String json) {
    return Pattern.compile("(\\w+)\\\\?\":")
        .matcher(json)
        .results()
        .map(field -> field.group(1))
        .distinct()
        .sorted()
        .toList();
  }
}
