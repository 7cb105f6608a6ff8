package dev.tidemark.connectors;

import static dev.tidemark.connectors.TestTable.BY_KEY;
import static dev.tidemark.connectors.TestTable.columns;
import static dev.tidemark.connectors.TestTable.refusal;
import static dev.tidemark.connectors.TestTable.tracking;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;

import dev.tidemark.connectors.TestTable.Engine;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.PostgresServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load fails if its target drops a change in silence, and not because it has a trigger. */
@Tag("postgres")
class SwallowedRowsTest {
  private static final Schema PAIRS = columns("bigint", "varchar");
  private static final String FUNCTIONS =
      """
      CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
      CREATE FUNCTION undo() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN DELETE FROM t WHERE c0 = NEW.c0; RETURN NULL; END';
      CREATE TABLE other (c0 bigint, c1 text); INSERT INTO other VALUES (1, 'a')\
      """;

  @TempDir Path folder;

  private TestTable loaded(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    t.sql().execute("CREATE TABLE t (c0 bigint, c1 text)");
    if (engine == Engine.POSTGRES) {
      t.sql().execute(FUNCTIONS);
    }
    t.merge(PAIRS, "1|a", "2|b");
    return t;
  }

  private static void write(TestTable t, String how) {
    switch (how) {
      case "append" -> t.append(PAIRS, "3|c");
      case "insert" -> t.merge(PAIRS, "3|c");
      case "update" -> t.merge(PAIRS, "1|x");
      case "delete" -> t.follow(PAIRS, OnDelete.DELETE, false, "-1|NULL");
      case "mark" -> t.follow(PAIRS, OnDelete.SOFT, false, "-1|NULL");
      case "sweep" ->
          t.publish(PAIRS, BY_KEY, false, tracking(OnDelete.DELETE, false, true), "2|b");
      default -> t.publish(PAIRS, null, true, null, "3|c");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "POSTGRES|update mark|TRIGGER x BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION skip()",
        "POSTGRES|delete sweep|TRIGGER x BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION skip()",
        "POSTGRES|append insert replace|TRIGGER x AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION"
            + " undo()",
        "POSTGRES|append insert|RULE x AS ON INSERT TO t DO INSTEAD INSERT INTO other VALUES"
            + " (NEW.*)",
        "POSTGRES|update|RULE x AS ON UPDATE TO t DO INSTEAD UPDATE other SET c1 = NEW.c1",
        "POSTGRES|delete|RULE x AS ON DELETE TO t DO INSTEAD NOTHING",
        "SQLITE|update mark|TRIGGER x BEFORE UPDATE ON t BEGIN SELECT RAISE(IGNORE); END",
        "SQLITE|delete sweep replace|TRIGGER x BEFORE DELETE ON t BEGIN SELECT RAISE(IGNORE); END",
        "SQLITE|append insert|TRIGGER x AFTER INSERT ON t BEGIN DELETE FROM t WHERE c0 = NEW.c0;"
            + " END"
      })
  void aTriggerOrRuleThatSwallowsAChangeFailsTheLoad(Engine engine, String writes, String hook) {
    TestTable t = loaded(engine);
    t.sql().execute("CREATE " + hook);
    for (String how : writes.split(" ", -1)) {
      assertThat(how, refusal(() -> write(t, how)), containsString("remove the trigger, rule"));
    }
    assertThat(t.rows("c0, c1"), contains("1|a", "2|b"));
  }

  @Test
  void soDoesAPolicyThatLetsRowsBeReadButNotChanged() {
    TestTable owner = loaded(Engine.POSTGRES);
    String user = "loader_" + Long.toHexString(System.nanoTime());
    owner
        .sql()
        .execute(
            "CREATE USER " + user + " PASSWORD '" + PostgresServer.PASSWORD + "'",
            "GRANT ALL ON SCHEMA public TO " + user,
            "GRANT ALL ON t, tidemark_commits TO " + user,
            "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
            "CREATE POLICY sees ON t FOR SELECT USING (c0 < 3)",
            "CREATE POLICY adds ON t FOR INSERT WITH CHECK (true)");
    TestTable t =
        new TestTable(
            new ConnectorUnderTest(
                folder, owner.specs().connection().replaceFirst("user: \\w+", "user: " + user)),
            owner.sql());
    List<String> writes = List.of("update", "insert", "delete");
    writes.forEach(
        how ->
            assertThat(how, refusal(() -> write(t, how)), containsString("row security policy")));

    owner.sql().execute("ALTER TABLE t DISABLE ROW LEVEL SECURITY");
    writes.forEach(how -> write(t, how));
    assertThat(t.rows("c0, c1"), contains("2|b", "3|c"));
  }

  @Test
  void triggersThatChangeValuesPruneOldRowsOrRouteRowsAreFine() {
    TestTable t = loaded(Engine.POSTGRES);
    t.sql()
        .execute(
            "CREATE TABLE part () INHERITS (t)",
            "CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS"
                + " 'BEGIN NEW.c1 = upper(NEW.c1); RETURN NEW; END'",
            "CREATE TRIGGER shout BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION shout()",
            "CREATE FUNCTION prune() RETURNS trigger LANGUAGE plpgsql AS"
                + " 'BEGIN DELETE FROM t WHERE c0 = 2; RETURN NULL; END'",
            "CREATE TRIGGER prune AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION prune()",
            "CREATE RULE route AS ON INSERT TO t WHERE NEW.c0 > 3 DO INSTEAD INSERT INTO part"
                + " VALUES (NEW.*)");
    write(t, "append");
    t.append(PAIRS, "4|d");
    t.sql().execute("DROP RULE route ON t");
    write(t, "update");
    assertThat(t.rows("c0, c1"), contains("1|X", "3|c", "4|d"));
  }
}
