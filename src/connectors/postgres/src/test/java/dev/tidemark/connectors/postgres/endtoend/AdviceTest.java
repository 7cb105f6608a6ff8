package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each test meets an error or a warning, does just what its fix says, and then has the right rows.
 */
class AdviceTest extends PostgresLogFixture {
  private static final String MERGE = "{{ sink('dst', 'copy', strategy: 'merge') }}";
  private static final String APPEND =
      "{{ sink('dst', 'copy', strategy: 'append', duplicates: 'accept') }}";
  private static final String CURSOR = "{read: {sync: {mode: incremental, cursor: id}}}";

  private void byCursor(String sink) {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    entities("t: " + CURSOR);
    pipeline(ALL, sink);
  }

  private PrintedFix fixOf(String code, String... command) {
    return PrintedFix.of(tidemark(command).err(), code);
  }

  private void assertRunsOn() {
    commit("INSERT INTO t (id) VALUES (9)");
    run();
    assertMirrored();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aColumnThatIsDroppedUnderAChangeLog(boolean byCommand) {
    table("(1, 'a')");
    run();
    commitEach("ALTER TABLE t DROP v", "INSERT INTO t VALUES (2)");

    PrintedFix fix = fixOf("TM209", "run");
    if (byCommand) {
      tidemark(fix.command("run")).succeeds();
    } else {
      edit(PIPELINE, "strategy", fix.setting("schema_policy") + ", strategy");
    }

    commit("INSERT INTO t VALUES (3)");
    run();
    assertThat(copy(), is("1a 2 3"));
  }

  @Test
  void aMistypedFunctionUnderAChangeLog() {
    table("(1, 'a')");
    pipeline("SELECT id,\nsha2(v) AS v FROM {{ source('src', 't') }}", MIRROR);

    Result refused = tidemark("run").fails(2, "no function 'sha2'", "t.sql:3");
    edit(PIPELINE, "sha2", PrintedFix.of(refused.err(), "TM110").text().split("'", 3)[1]);

    run();
    assertThat(rows("SELECT id, v <> 'a' FROM copy"), is("1|t"));
  }

  @Test
  void aCursorWithNoMode() {
    byCursor(MERGE);
    edit("connections.yml", "mode: incremental, ", "");

    edit("connections.yml", "cursor:", fixOf("TM109", "run").setting("mode") + ", cursor:");

    assertRunsOn();
    assertThat(watermark(), is("9"));
  }

  @Test
  void aBadByteInASqlAsciiDatabase() {
    String name = sourceDb.name() + "_ascii";
    source.execute("CREATE DATABASE " + name + " ENCODING 'SQL_ASCII' TEMPLATE template0");
    sourceDb = new PostgresDb(sourceDb.port(), name);
    source = sourceDb.sql();
    byCursor(MERGE);
    source.execute("UPDATE t SET v = CASE id WHEN 1 THEN E'caf\\xe9' ELSE 'thé' END");

    Result refused = tidemark("run").fails(1, "the column 'v'");
    source.execute(PrintedFix.of(refused.err(), "TM206").statements());

    run();
    assertThat(copy(), is("1café 2thé"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "state set"})
  void aTargetThatIsGone(String verb) {
    byCursor(MERGE);
    run();
    target.execute("DROP TABLE copy");

    PrintedFix fix = fixOf("TM213", "run");
    tidemark(verb.equals("run") ? fix.command(verb) : fix.command(verb, "--yes")).succeeds();

    commit("INSERT INTO t VALUES (3, 'c')");
    run();
    assertThat(copy(), is(verb.equals("run") ? "1a 2b 3c" : "3c"));
  }

  @Test
  void lostStateOfAnEntityWhoseNameNeedsQuotes() {
    source.execute(
        "CREATE TABLE \"my $t\" (id int PRIMARY KEY, v text)",
        "INSERT INTO \"my $t\" VALUES (1, 'a')");
    entities("my $t: " + CURSOR);
    pipeline(ALL.replace("'t'", "'my $t'"), APPEND);
    run();
    Folders.delete(folder.resolve(".tidemark"));
    source.execute("INSERT INTO \"my $t\" VALUES (2, 'b')");

    tidemark(fixOf("TM213", "run").command("state set", "--yes")).succeeds();

    run();
    assertThat(copy(), is("1a 2b"));
  }

  @Test
  void aCursorOfAnotherType() {
    byCursor(MERGE);
    run();
    source.execute("ALTER TABLE t ALTER id TYPE numeric(9, 1)");
    edit(PIPELINE, "SELECT *", "SELECT id::int AS id, v");
    edit(PIPELINE, "strategy", "keys: ['id'], strategy");

    tidemark(fixOf("TM213", "run").command("reset", "--yes")).succeeds();

    run();
    assertThat(copy() + " " + watermark(), is("1a 2b 2"));
  }

  @Test
  void damagedStateAndAnEditWithNoTerminal() {
    byCursor(MERGE);
    run();
    write(".tidemark/state.db", "");

    String[] reset = fixOf("TM300", "run").command("reset");
    Folders.delete(folder.resolve(".tidemark/state.db"));
    String flag = fixOf("TM100", reset).text().replace("add ", "");
    tidemark(Stream.concat(Stream.of(reset), Stream.of(flag)).toArray(String[]::new)).succeeds();

    assertRunsOn();
  }

  @Test
  void stateOfPzThatCannotBeUsed() {
    byCursor(MERGE);
    write(".pz/state/watermarks.json", "{");

    tidemark(fixOf("TM300", "run").command("reset", "--yes")).succeeds();

    assertRunsOn();
  }

  @Test
  void aRollbackToARunThatIsUnknownOrAhead() {
    byCursor(MERGE);
    run();
    PrintedFix unknown = fixOf("TM108", "state", "rollback", "src.t", "--to-run", "x", "--yes");
    String history = tidemark(unknown.command("state show")).succeeds().out();
    String id = history.replaceFirst("(?s).* run +(\\S+).*", "$1");
    tidemark("state", "set", "src.t", "--value", "1", "--yes").succeeds();

    tidemark(
            fixOf("TM100", "state", "rollback", "src.t", "--to-run", id, "--yes")
                .command("state set", "--yes"))
        .succeeds();

    assertThat(watermark(), is("2"));
  }

  @Test
  void aChangeAtTheWatermarkThatCouldNotBeCompared() {
    byCursor(MERGE);
    run();
    source.execute("UPDATE t SET v = 'changed' WHERE id = 2");
    edit(PIPELINE, "SELECT *", "SELECT id, v || '' AS v");

    tidemark(fixOf("TM515", "run").command("run")).succeeds();

    assertMirrored();
  }

  @Test
  void anUnindexedCursor() {
    byCursor(MERGE.replace("strategy", "keys: ['id'], strategy"));
    source.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");

    source.execute(fixOf("TM506", "plan").statements());

    run().quietly();
    assertMirrored();
  }

  @Test
  void aSinkThatDiffersOrLacksAColumn() {
    byCursor(MERGE);
    run();
    target.execute("UPDATE copy SET v = 'x'");
    tidemark(fixOf("TM220", "verify").command("verify")).succeeds();
    assertMirrored();
    source.execute("ALTER TABLE t ADD n int DEFAULT 7");

    PrintedFix fix = fixOf("TM221", "verify");
    edit(PIPELINE, "strategy", fix.setting("schema_policy") + ", strategy");
    tidemark(fix.command("run")).succeeds();

    tidemark("verify").succeeds().prints("2 rows compared; equal");
  }

  @Test
  void aSinkThatDiffersAndHasChecks() {
    byCursor(MERGE);
    entities("t: {read: {}}");
    write("pipelines/configs/t.yml", "checks: [{not_null: [v]}]");
    run();
    source.execute("UPDATE t SET v = 'new'");

    tidemark(fixOf("TM220", "verify").command("run")).succeeds();

    assertMirrored();
  }

  @Test
  void aFolderThatReplacesIncrements() {
    byCursor("{{ sink('lake', 'copy', strategy: 'replace') }}");
    edit("connections.yml", "dst:", "lake: {connector: localfiles, root: lake}\ndst:");

    PrintedFix fix = fixOf("TM112", "run");
    edit(
        PIPELINE,
        "strategy: 'replace'",
        fix.setting("strategy") + ", " + fix.setting("duplicates"));
    run();

    assertThat(parquet("lake", "SELECT v FROM files ORDER BY id"), contains("a", "b"));
  }

  @Test
  void aReloadThatAnAppendCannotTake() {
    byCursor(APPEND);
    edit(PIPELINE, "SELECT *", "SELECT id + 0 AS id, v");
    run();

    PrintedFix fix = fixOf("TM109", "run", "--from", "1", "--to", "2");
    edit(
        PIPELINE,
        "strategy: 'append', duplicates: 'accept'",
        fix.setting("strategy") + ", keys: ['id']");
    run("--from", "1", "--to", "2");

    assertMirrored();
  }

  @Test
  void aLogThatIsNotSetUpAndThenIsMovedByHand() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a')");
    tidemark(fixOf("TM217", "run").command("cdc setup")).succeeds();
    run();

    tidemark(
            fixOf("TM100", "state", "set", "src.t", "--value", "0/1", "--yes")
                .command("reset", "--yes"))
        .succeeds();

    assertRunsOn();
  }

  @Test
  void aChangeInTheLogThatTheTargetRefuses() {
    table("(1, 'a')");
    run();
    target.execute("ALTER TABLE copy ADD CHECK (v <> 'bad')");
    commit("INSERT INTO t VALUES (2, 'bad')");

    PrintedFix fix = fixOf("TM211", "run");
    commit("UPDATE t SET v = 'good' WHERE id = 2");
    tidemark(fix.command("run")).succeeds();

    assertRunsOn();
  }

  @Test
  void aSlotThatIsNoLongerRead() {
    String slots = "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()";
    table("(1, 'a')");
    run();
    entities("t: " + CURSOR);
    pipeline(ALL, MERGE);

    tidemark(fixOf("TM504", "run").command("cdc drop", "--yes")).succeeds();

    assertThat(source.value(slots), is("0"));
    assertRunsOn();
  }

  @Test
  void aSlotThatSomeoneElseMade() {
    String slot = "own_" + sourceDb.name();
    entities("t: {read: {sync: {mode: cdc, slot: " + slot + "}}}");
    table("(1, 'a')");
    source.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    run();

    source.execute(fixOf("TM527", "cdc", "drop", "src.t", "--yes").statements());

    assertThat(
        source.rows("SELECT 1 FROM pg_replication_slots WHERE slot_name = '" + slot + "'"),
        is(empty()));
  }

  @Test
  void aFolderWithNoProject() {
    Folders.delete(folder.resolve("project.yml"));
    Folders.delete(folder.resolve("connections.yml"));
    Folders.delete(folder.resolve("pipelines"));

    String[] init = fixOf("TM101", "run").command("init");
    tidemark(
            Stream.of(init)
                .map(word -> word.replace("DIR", folder.toString()))
                .toArray(String[]::new))
        .succeeds();

    run().prints("orders");
  }
}
