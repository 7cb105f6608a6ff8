package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.ProjectFixture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads from DuckDB into a server of its own, on which LOAD DATA LOCAL is turned on and off. */
@Tag("mysql")
@EnabledIf("dev.tidemark.testing.MariaDbServer#isAvailable")
class LoadDataTest extends ProjectFixture {
  private static final String AWKWARD_ROWS =
      """
      SELECT id, words, amount::decimal(18,4) AS amount, wide::decimal(38,10) AS wide, ratio::double AS ratio, big::bigint AS big, flag, born::date AS born, seen::timestamp AS seen
      FROM (VALUES
        (1, 'tab' || chr(9) || 'line' || chr(10) || chr(13) || 'end' || chr(92), '-99999999999999.9999', '1234567890123456789012345678.0123456789', '1.7976931348623157e308', '-9223372036854775808', true, '0001-01-01', '1969-12-31 23:59:59.999999'),
        (2, chr(92) || 'N', '0.0001', '-0.0000000001', '0.1', '9223372036854775807', false, '9999-12-31', '9999-12-31 23:59:59.999999'),
        (3, 'NULL', '0', '0', '2.2250738585072014e-308', '0', true, '2024-02-29', '2024-02-29 00:00:00'),
        (4, '', '1200', '1', '-1e-7', '-1', true, '2024-02-29', '2024-02-29 01:02:03.000004'),
        (5, '"字😀" ' || chr(0) || chr(26) || ' ', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
      ) v(id, words, amount, wide, ratio, big, flag, born, seen)
      """;

  private static MariaDbServer server;

  private Sql target;

  @BeforeAll
  static void startServer() {
    server = MariaDbServer.start("--max-error-count=0");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private void writeProject(String rows, boolean allowsLoadData) {
    MariaDb db = server.newDatabase();
    target = db.sql();
    target.execute("SET GLOBAL local_infile = " + allowsLoadData);
    Sql.duckdb(folder.resolve("src.duckdb")).execute("CREATE TABLE t AS " + rows);
    write("project.yml", "name: loads");
    write(
        "connections.yml",
        "src: {connector: duckdb, path: src.duckdb}\ndst: {"
            + db.settings()
            + "}\nlake: {connector: localfiles, root: lake}");
    write("pipelines/t.sql", "INSERT INTO {{ sink('dst', 'copy') }} FROM {{ source('src', 't') }}");
  }

  private long countOf(String statement) {
    return Long.parseLong(
        target.value("SHOW GLOBAL STATUS LIKE 'Com_" + statement + "'").replaceAll("\\D", ""));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void valuesAreTheSameWithAndWithoutIt(boolean allowsLoadData) {
    writeProject(AWKWARD_ROWS, allowsLoadData);
    write(
        "pipelines/u.sql",
        "INSERT INTO {{ sink('lake', 'back') }} FROM {{ source('dst', 'copy') }}");
    long loads = countOf("load");
    long rollbacks = countOf("rollback");

    run("t").quietly();

    assertThat(countOf("load") - loads, is(allowsLoadData ? 1L : 0L));
    assertThat(countOf("rollback"), is(rollbacks));
    run("u");
    String asText = "SELECT COLUMNS(*)::varchar FROM (%s) ORDER BY 1";
    assertThat(
        parquet("lake", asText.replace("%s", "FROM files")),
        is(Sql.duckdb().rows(asText.replace("%s", AWKWARD_ROWS))));
    assertThat(
        target.rows("SELECT HEX(words), amount FROM copy WHERE id < 3 ORDER BY id"),
        contains("746162096C696E650A0D656E645C|-99999999999999.9999", "5C4E|0.0001"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'nan'::double", "DATE '10000-01-01'"})
  void aValueThatMySqlLacksIsRefusedByName(String value) {
    writeProject("SELECT " + value + " AS odd", true);

    tidemark("run").fails(1, "odd", "MySQL's");
  }

  /** LOAD DATA LOCAL would cut the value, and only warn. */
  @Test
  void aValueThatTheStageWouldChangeFailsTheLoad() {
    writeProject("SELECT 'longer than five' AS words", true);
    Runnable narrowStage =
        () ->
            target.execute(
                "ALTER TABLE "
                    + target.value("SHOW TABLES LIKE 'tidemark_stage%'")
                    + " MODIFY words varchar(5)");

    tidemark(new FaultInjector().before("stage dst", 1, narrowStage), "run")
        .fails(1, "too long", "words");

    run();
    assertThat(target.rows("SELECT words FROM copy"), contains("longer than five"));
  }
}
