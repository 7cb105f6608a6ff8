package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.Test;

/** InnoDB leaves out of the binlog what a foreign key cascades. */
class BinlogCascadeTest extends BinlogFixture {
  private void tables(String rule) {
    source.execute(
        "CREATE TABLE p (note int, code varchar(9) PRIMARY KEY)",
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), CONSTRAINT to_p FOREIGN KEY (v)"
            + " REFERENCES p (code) "
            + rule
            + ")",
        "INSERT INTO p (code) VALUES ('a'), ('b'), ('c')",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
  }

  @Test
  void onUpdateCascadeLoadsUntilAParentsKeyChanges() {
    tables("ON UPDATE CASCADE");
    run().quietly();
    commitEach(
        "UPDATE p SET note = 1, code = code",
        "ALTER TABLE p ADD more int FIRST, DROP note",
        "UPDATE p SET more = 2",
        "DELETE FROM p WHERE code = 'c'",
        "INSERT INTO t VALUES (3, 'a')");
    run().quietly();
    assertThat(copy(), is("1a 2b 3a"));
    commitEach("UPDATE p SET code = 'A' WHERE code = 'a'");
    assertStops("'to_p'");
    commitEach("UPDATE p SET code = 'z' WHERE code = 'b'", "ALTER TABLE t DROP FOREIGN KEY to_p");
    assertStops("'to_p'");
    assertThat(copy(), is("1A 2z 3A"));
  }

  @Test
  void aCascadeThroughTwoKeysOrThroughOneThatIsGoneStopsTheRun() {
    tables("ON UPDATE CASCADE");
    source.execute(
        "CREATE TABLE top (code varchar(9) PRIMARY KEY) SELECT code FROM p",
        "ALTER TABLE p ADD FOREIGN KEY (code) REFERENCES top (code) ON UPDATE CASCADE");
    run();
    commitEach("UPDATE top SET code = 'x' WHERE code = 'a'");
    assertStops(".top'");
    commitEach(
        "CREATE TABLE ids (id int PRIMARY KEY) SELECT id FROM t",
        "ALTER TABLE t ADD CONSTRAINT brief FOREIGN KEY (id) REFERENCES ids (id) ON DELETE CASCADE",
        "DELETE FROM ids WHERE id = 2",
        "ALTER TABLE t DROP FOREIGN KEY brief");
    assertStops("'brief'");
    assertThat(copy(), is("1x"));
  }

  @Test
  void onDeleteCascadeIsNamedAndCanBeAccepted() {
    tables("ON DELETE CASCADE");
    connectWithGrants("SELECT ON t");
    Result refused = tidemark("run").fails(1, "TM217", "'to_p'", "may not see");
    PrintedFix fix = PrintedFix.of(refused.err(), "TM217");
    source.execute(fix.statements());
    edit("connections.yml", "read: {", "read: {" + fix.setting("on_cascade") + ", ");
    run().quietly();
    commitEach("DELETE FROM p WHERE code <> 'b'", "INSERT INTO t VALUES (3, 'b')");
    Result warned = run().warns("TM526", "2 rows of", "'to_p'");
    assertThat(copy(), is("1a 2b 3b"));
    tidemark(PrintedFix.of(warned.err(), "TM526").command("verify")).succeeds();
    assertThat(copy(), is("2b 3b"));
  }
}
