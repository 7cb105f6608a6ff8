package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.FaultInjector;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Setup leaves alone a table that it refuses, and a gap in the log is never forgotten. */
@Tag("postgres")
class LogSafetyTest extends PostgresLogFixture {
  @Test
  void setupRunsNothingForATableThatItRefuses() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "CREATE TABLE u (id int, v text)",
        "CREATE PUBLICATION partial WITH (publish = 'insert')");
    entities(
        "u: {read: {publication: partial, sync: {mode: cdc}}}, gone: {read: {sync: {mode: cdc}}},"
            + " t: {read: {sync: {mode: cdc}}}");
    for (String table : List.of("u", "gone")) {
      write(
          "pipelines/" + table + ".sql",
          "INSERT INTO " + MIRROR.replace("copy", table) + ALL.replace("'t'", "'" + table + "'"));
    }

    tidemark("cdc", "setup").fails(1, "TM217", "'partial'", "TM201", "'gone'");

    assertThat(source.rows("SELECT tablename FROM pg_publication_tables"), contains("t"));
    assertThat(source.value("SELECT relreplident FROM pg_class WHERE relname = 'u'"), is("d"));
    source.execute("INSERT INTO t VALUES (1, 'a')");
    run("t");
    assertThat(copy(), is("1a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "plan", "cdc status", "verify"})
  void aGapIsRememberedAfterItsEvidenceHasGone(String verb) {
    table("(1, 'a')");
    run();
    String slot =
        source.value(
            "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    source.execute(
        "SELECT pg_copy_logical_replication_slot('" + slot + "', '" + slot + "_')",
        "SELECT pg_drop_replication_slot('" + slot + "')",
        "INSERT INTO t VALUES (2, 'b')");
    // With a difference to explain, verify reads the log too.
    tidemark(verb.split(" ")).fails(1, "TM218");
    source.execute("SELECT pg_copy_logical_replication_slot('" + slot + "_', '" + slot + "')");

    PrintedFix fix = PrintedFix.of(tidemark("run").fails(1).err(), "TM218");
    tidemark("cdc", "status").fails(1, "TM218");
    assertThat(copy(), is("1a"));

    tidemark(fix.command("run")).succeeds();
    commit("INSERT INTO t VALUES (3, 'c')");
    run().quietly();
    assertThat(copy(), is("1a 2b 3c"));
  }

  @Test
  void aRefreshThatFailsLeavesTheGapOnRecord() {
    table("(1, 'a')");
    run();
    sourceDb.dropSlots();
    tidemark("run").fails(1, "TM218", "is gone");

    tidemark(
            new FaultInjector().before("publish", 1, FaultInjector::refuse),
            "run",
            "--full-refresh")
        .fails(1);

    tidemark("run").fails(1, "TM218");
    assertThat(copy(), is("1a"));
  }
}
