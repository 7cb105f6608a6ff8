package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Doing what a sink's error says leads to a successful run. */
class TargetAdviceTest extends ProjectFixture {
  private static final String PIPELINE = "pipelines/t.sql";
  private static final String EVOLVE = ", schema_policy: 'evolve'";

  private final PostgresDb sourceDb = PostgresServer.shared().newDatabase();
  private final Sql source = sourceDb.sql();
  private final String user = "loader_" + Long.toHexString(System.nanoTime());
  private String settings;
  private Sql target;

  private void project(String connector, String options) {
    switch (connector) {
      case "postgres" -> {
        PostgresDb db = PostgresServer.shared().newDatabase();
        settings = db.settings();
        target = db.sql();
      }
      case "mysql" -> {
        assumeTrue(MariaDbServer.isAvailable());
        MariaDb db = MariaDbServer.shared().newDatabase();
        settings = db.settings();
        target = db.sql();
      }
      default -> {
        settings = "connector: " + connector + ", path: target.db";
        Path file = folder.resolve("target.db");
        target = connector.equals("sqlite") ? Sql.sqlite(file) : Sql.duckdb(file);
      }
    }
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, seq serial UNIQUE)",
        "INSERT INTO t VALUES (1, 1)");
    connect(settings);
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 't', strategy: 'merge'"
            + options
            + ") }} FROM {{ source('src', 't', sync: {mode: 'incremental', cursor: 'seq'}) }}");
  }

  private void connect(String sink) {
    write("connections.yml", "src: {" + sourceDb.settings() + "}\ndst: {" + sink + "}");
  }

  private void loadAsAnotherUser(String... statements) {
    for (String statement : statements) {
      target.execute(
          statement.replace("#", user).replace("$", "'" + PostgresServer.PASSWORD + "'"));
    }
    connect(settings.replaceFirst("user: \\w+", "user: " + user));
  }

  private PrintedFix fixOf(String code, String... texts) {
    return PrintedFix.of(tidemark("run").fails(1, texts).err(), code);
  }

  private void assertLoads(String... arguments) {
    run(arguments);
    String all = "SELECT id, n FROM t ORDER BY id";
    assertThat(target.rows(all), is(source.rows(all)));
  }

  @Test
  void aMissingGrantIsNamedByARunOnPostgres() {
    project("postgres", "");
    loadAsAnotherUser("CREATE USER # PASSWORD $", "REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    target.execute(fixOf("TM211", "GRANT CREATE ON SCHEMA").statements());
    assertLoads();
  }

  @Test
  void andOnMySql() {
    project("mysql", "");
    loadAsAnotherUser("CREATE USER # IDENTIFIED BY $", "GRANT SELECT, INSERT ON * TO #");
    target.execute(fixOf("TM211", "GRANT UPDATE, DELETE, CREATE").statements());
    assertLoads();
  }

  @Test
  void aUserWhoMayNotAlterTheTableGetsTheStatementForItsOwner() {
    project("postgres", EVOLVE);
    run();
    loadAsAnotherUser(
        "CREATE USER # PASSWORD $",
        "GRANT ALL ON SCHEMA public TO #",
        "GRANT ALL ON ALL TABLES IN SCHEMA public TO #");
    source.execute("ALTER TABLE t ALTER n TYPE bigint", "INSERT INTO t VALUES (2, 5000000000)");
    target.execute(fixOf("TM211", "must be owner").statements());
    assertLoads();
  }

  @Test
  void viewsInTheWayOfEvolveAreNamedInTheOrderToDropThem() {
    project("postgres", EVOLVE);
    run();
    target.execute(
        "CREATE VIEW a AS SELECT n FROM t",
        "CREATE MATERIALIZED VIEW b AS SELECT * FROM a",
        "CREATE VIEW unaffected AS SELECT id FROM t");
    source.execute("ALTER TABLE t ALTER n TYPE bigint", "INSERT INTO t VALUES (2, 5000000000)");
    target.execute(fixOf("TM211", "a view depends on it").statements());
    assertLoads();
    assertThat(target.rows("SELECT count(*) FROM unaffected"), contains("2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mysql", "duckdb", "sqlite"})
  void aNumberThatBecomesTextGetsAFixOtherThanEvolve(String connector) {
    project(connector, EVOLVE);
    run();
    source.execute("ALTER TABLE t ALTER n TYPE text", "INSERT INTO t VALUES (2, '007'), (3, 'x')");
    PrintedFix fix = fixOf("TM206");
    assertThat(fix.text(), not(containsString("evolve")));
    if (connector.equals("sqlite")) {
      target.execute("ALTER TABLE t RENAME TO old");
      tidemark(fix.command("run")).succeeds();
    } else {
      target.execute(fix.statements());
    }
    assertLoads();
  }

  @Test
  void aWiderValueAndANewColumnEachGetAFixThatWorks() {
    project("postgres", "");
    run();
    source.execute(
        "ALTER TABLE t ALTER n TYPE bigint, ADD more text", "INSERT INTO t VALUES (2, 5000000000)");
    target.execute(fixOf("TM209", "has no column 'more'").statements());
    edit(PIPELINE, "'merge'", "'merge', " + fixOf("TM206").setting("schema_policy"));
    assertLoads();
  }

  @Test
  void theStatementsForAMySqlTableThatIsUnfitWork() {
    project("mysql", "");
    target.execute("CREATE TABLE t (id int, n int, seq int) ENGINE = MyISAM");
    target.execute(fixOf("TM211", "MyISAM").statements());
    target.execute(PrintedFix.of(run().err(), ErrorCode.UNINDEXED_CURSOR.id()).statements());
    source.execute("INSERT INTO t VALUES (2, 2)");
    run().quietly();
    assertLoads();
  }

  @Test
  void aTableThatLacksTheKeyIsDroppedAndLoadedAgain() {
    project("postgres", "");
    target.execute("CREATE TABLE t (n int, seq int)");
    PrintedFix fix = fixOf("TM209", "drop the table");
    target.execute("DROP TABLE t");
    tidemark(fix.command("run")).succeeds();
    assertLoads();
  }

  @Test
  void aReplaceOfATableThatAnotherRefersToSaysToMerge() {
    project("postgres", "");
    run();
    target.execute("CREATE TABLE child (id int REFERENCES t)");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 't', strategy: 'replace') }} FROM {{ source('src', 't') }}");
    source.execute("UPDATE t SET n = 2");
    edit(
        PIPELINE,
        "strategy: 'replace'",
        fixOf("TM211", "'child' refers to it").setting("strategy"));
    assertLoads();
  }
}
