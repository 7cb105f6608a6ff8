package dev.tidemark.connectors.mirrors;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Targets whose foreign keys tie the tables of a mirror together. */
@Tag("postgres")
class ForeignKeyTest extends ShopMirrorFixture {
  private static final String[] CHAIN = {
    "CREATE TABLE z_parent (id int PRIMARY KEY, code text UNIQUE)",
    "CREATE TABLE m_child (id int PRIMARY KEY, parent int NOT NULL REFERENCES z_parent ON UPDATE"
        + " CASCADE ON DELETE CASCADE)",
    "CREATE TABLE a_leaf (id int PRIMARY KEY, child int NOT NULL REFERENCES m_child ON DELETE"
        + " CASCADE)"
  };

  private void createChain(String mode) {
    source.execute(CHAIN);
    target.execute(CHAIN);
    addFamily(1);
    mirror("read: {sync: {mode: " + mode + "}}");
    tidemark("cdc", "setup").succeeds();
  }

  private void addFamily(int id) {
    source.execute(
        "INSERT INTO z_parent VALUES (ID, 'cID'); INSERT INTO m_child VALUES (ID, ID); INSERT INTO a_leaf VALUES (ID, ID)"
            .replace("ID", "" + id));
  }

  private void assertChainCopied() {
    assertCopied("z_parent", "m_child", "a_leaf");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cdc", "full"})
  void aParentThatGetsAnotherKeyKeepsItsUniqueValueAndItsGrandchildren(String mode) {
    createChain(mode);
    addFamily(2);
    run();
    source.execute("UPDATE z_parent SET id = 10 WHERE id = 1");

    run().prints("mart.a_leaf: " + (mode.equals("cdc") ? 0 : 2) + " read, 0 inserted");

    assertChainCopied();
  }

  @Test
  void aRowThatOneTableRefusesLeavesAllOfThemUnchanged() {
    createChain("cdc");
    run();
    addFamily(2);
    target.execute("ALTER TABLE a_leaf ADD CONSTRAINT small CHECK (id < 2)");

    tidemark("run").fails(1, "cannot write mart.a_leaf");
    assertThat(
        target.rows("SELECT id FROM z_parent UNION ALL SELECT id FROM m_child"),
        contains("1", "1"));

    target.execute("ALTER TABLE a_leaf DROP CONSTRAINT small");
    run();
    assertChainCopied();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKillBeforeOrAfterTheTransactionIsRecoveredForTheWholeGroup(boolean isAfter) {
    createChain("cdc");
    run();
    addFamily(2);
    source.execute("DELETE FROM z_parent WHERE id = 1");

    crash(
        isAfter
            ? new FaultInjector().killedBefore("compareAndSet", 2)
            : new FaultInjector().killedAfter("compareAndSet", 1));
    assertThat(
        target.rows("SELECT id FROM z_parent UNION SELECT id FROM a_leaf"),
        contains(isAfter ? "2" : "1"));

    run().warns("TM505");
    assertChainCopied();
  }

  @Test
  void theTablesOfAGroupAreReadAtOneInstant() {
    createChain("cdc");
    FaultInjector writer =
        new FaultInjector().before("read app", 2, () -> source.execute("DELETE FROM z_parent"));

    tidemark(writer, "run").succeeds();

    assertThat(writer.allFired(), is(true));
    assertThat(
        target.rows("SELECT id FROM z_parent UNION ALL SELECT id FROM a_leaf"), contains("1", "1"));
    run();
    assertChainCopied();
  }

  @Test
  void aCycleThatCannotBeDeferredIsRefusedWithAStatementThatWorks() {
    String[] cycle = {
      "CREATE TABLE hen (id int PRIMARY KEY, egg int)",
      "CREATE TABLE egg (id int PRIMARY KEY, hen int REFERENCES hen)",
      "ALTER TABLE hen ADD FOREIGN KEY (egg) REFERENCES egg"
    };
    source.execute(cycle);
    target.execute(cycle);
    source.execute(
        "INSERT INTO hen VALUES (1, NULL)",
        "INSERT INTO egg VALUES (1, 1)",
        "UPDATE hen SET egg = 1");
    createTables("other");
    mirror();

    Result refused =
        tidemark("validate", "--connect").fails(1, "TM225", "mart.egg -> mart.hen -> mart.egg");
    tidemark("run").fails(1, "TM225");
    assertCopied("other");

    target.execute(PrintedFix.of(refused.err(), "TM225").statements());
    run();
    assertCopied("hen", "egg");
  }

  @Test
  void aDuckDbTargetIsFilledParentsFirst() {
    Sql copy = Sql.duckdb(folder.resolve("c.db"));
    copy.execute(
        Stream.of(CHAIN)
            .map(sql -> sql.replaceAll(" ON (UPDATE|DELETE) CASCADE", ""))
            .toArray(String[]::new));
    edit("connections.yml", mart.settings(), "connector: duckdb, path: c.db");
    createChain("cdc");
    run();
    addFamily(2);
    run();

    assertThat(copy.rows("FROM a_leaf ORDER BY 1"), contains("1|1", "2|2"));
  }

  @Test
  void aKeyThatOnlyChangesItsLetterCaseKeepsItsRow() {
    String[] tables = {
      "CREATE EXTENSION citext",
      "CREATE TABLE person (name citext PRIMARY KEY)",
      "CREATE TABLE pet (id int PRIMARY KEY, owner citext REFERENCES person)"
    };
    source.execute(tables);
    target.execute(tables);
    source.execute("INSERT INTO person VALUES ('Bob'), ('Eve')");
    mirror("read: {sync: {mode: cdc}}");
    tidemark("cdc", "setup").succeeds();
    run();
    source.execute(
        "UPDATE person SET name = 'bob' WHERE name = 'Bob'",
        "DELETE FROM person WHERE name = 'Eve'");
    run();

    assertThat(target.rows("TABLE person"), contains("bob"));
  }

  @Test
  void aTableThatCannotBeReadHoldsBackTheDeletesOfItsParent() {
    createChain("cdc");
    addFamily(2);
    run();
    source.execute("UPDATE m_child SET parent = 2", "DELETE FROM z_parent WHERE id = 1");
    String reader = connectAsReaderOf("z_parent, a_leaf");

    tidemark("run").fails(1, "cannot read app.public.m_child");

    source.execute("GRANT SELECT ON m_child TO " + reader);
    assertThat(target.value("SELECT count(*) FROM z_parent"), is("2"));
    run();
    assertChainCopied();
  }

  @Test
  void aChildWithACursorIsReadInFullIfRowsOfItsParentAreDeleted() {
    String[] tables = {
      "CREATE TABLE kind (id int PRIMARY KEY)",
      "CREATE TABLE item (id int PRIMARY KEY, kind int REFERENCES kind, updated_at timestamptz"
          + " DEFAULT now())"
    };
    source.execute(tables);
    target.execute(tables);
    source.execute("INSERT INTO kind VALUES (1), (2)", "INSERT INTO item VALUES (1, 1), (2, 2)");
    mirror();
    run().warns("TM540", "app.public.item");
    source.execute("DELETE FROM item WHERE id = 1", "DELETE FROM kind WHERE id = 1");
    run();

    assertCopied("kind", "item");
  }

  @Test
  void aKeylessChildIsReadAsOfBeforeTheLogOfItsParent() {
    source.execute("CREATE TABLE p (id int PRIMARY KEY)", "CREATE TABLE note (p int REFERENCES p)");
    target.execute("CREATE TABLE p (id int PRIMARY KEY)", "CREATE TABLE note (p int REFERENCES p)");
    mirror("read: {sync: {mode: cdc}}");
    tidemark("cdc", "setup").succeeds();
    run();
    source.execute("INSERT INTO p VALUES (1); INSERT INTO note VALUES (1)");
    FaultInjector writer =
        new FaultInjector()
            .after(
                "read log",
                1,
                () -> source.execute("INSERT INTO p VALUES (2); INSERT INTO note VALUES (2)"));

    tidemark(writer, "run").succeeds();

    assertThat(target.rows("TABLE note"), contains("1"));
    run();
    assertCopied("p", "note");
  }
}
