package dev.tidemark.connectors.sqlserver.endtoend;

import static java.util.Objects.requireNonNullElse;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole runs from and into SQL Server. */
class SqlServerRunsTest extends ProjectFixture {
  private final SqlServerDb erpDb = SqlServer.shared().newDatabase();
  private final SqlServerDb martDb = SqlServer.shared().newDatabase();
  private final Sql erp = erpDb.sql();
  private final Sql mart = martDb.sql();

  /** Mirrors {@code erp.t} into a merge and an append. */
  private void project(String read, String where) {
    write(
        "connections.yml",
        "erp: {"
            + erpDb.settings()
            + ", entities: {t: {read: {"
            + read
            + "}}}}\nmart: {"
            + martDb.settings()
            + "}");
    write(
        "pipelines/p.sql",
        "INSERT INTO [{{ sink('mart', 'now', strategy: 'merge', keys: ['id']) }}, {{ sink('mart',"
            + " 'history.log', duplicates: 'accept') }}] SELECT * FROM {{ source('erp', 't') }} "
            + where);
  }

  private List<String> log() {
    return mart.rows("SELECT CONCAT(id, v) FROM history.log ORDER BY id, v");
  }

  private void assertMirrored() {
    assertThat(
        mart.rows("SELECT * FROM now ORDER BY id"), is(erp.rows("SELECT * FROM t ORDER BY id")));
  }

  private String version(int id) {
    return erp.value(
        "SELECT CONVERT(varchar(18), CAST(rv AS binary(8)), 1) FROM t WHERE id = " + id);
  }

  private void versioned() {
    erp.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), rv rowversion UNIQUE)",
        "INSERT INTO t (id, v) VALUES (1, 'a')");
  }

  @Test
  void aRowversionWaitsForAnOpenTransactionAndThenLoadsEachRowOnce() {
    versioned();
    project("sync: {mode: incremental, cursor: rv}", "");
    try (Sql.Held late =
        erp.hold().execute("BEGIN TRANSACTION", "INSERT INTO t (id, v) VALUES (2, 'a')")) {
      erp.execute("INSERT INTO t (id, v) VALUES (3, 'a')");
      run().quietly();
      assertThat(watermark(), is(version(1)));
      run().warns("an open transaction holds the rowversion");
      assertThat(log(), contains("1a"));
      late.execute("COMMIT");
    }
    erp.execute("UPDATE t SET v = 'b' WHERE id = 1");
    run().quietly();
    run().quietly();
    assertThat(log(), contains("1a", "1b", "2a", "3a"));
    assertThat(watermark(), is(version(1)));
    assertMirrored();

    run("p", "--from", version(2), "--to", version(3));
    assertThat(log(), contains("1a", "1b", "2a", "3a"));
  }

  @Test
  void aDatabaseThatIsBehindItsWatermarkStopsTheRun() {
    versioned();
    project("", "WHERE rv > {{ watermark('erp', 't') }}");
    run();
    tidemark("state", "set", "erp.t", "--value", "0x8000000000000000", "--yes").succeeds();
    tidemark("run").fails(1, "restored or replaced", "--full-refresh");
    run("--full-refresh");
    assertThat(watermark(), is(version(1)));
  }

  @Test
  void aRowversionIsBackfilledInWindows() {
    versioned();
    erp.execute("INSERT INTO t (id, v) VALUES (2, 'a'), (3, 'a')");
    project("sync: {mode: incremental, cursor: rv, max_window: 2}", "");
    run();
    assertThat(log(), hasSize(2));
    run("--until-caught-up");
    assertThat(log(), contains("1a", "2a", "3a"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          datetime2 | | sync: {mode: incremental, cursor: ts} |
          datetimeoffset | +00:00 | | WHERE ts > coalesce({{ watermark('erp', 't') }}, TIMESTAMPTZ '2000-01-01')
          """)
  void theSeventhDigitOfATimeCountsInTheCursorAndArrives(
      String type, String zone, String read, String where) {
    String at = "'2024-05-01T09:00:00.123456";
    String end = requireNonNullElse(zone, "") + "')";
    erp.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), ts " + type + " UNIQUE)",
        "INSERT INTO t VALUES (1, 'a', " + at + "3" + end);
    project(requireNonNullElse(read, ""), requireNonNullElse(where, ""));
    run().warns("TM511", "rowversion");
    erp.execute("INSERT INTO t VALUES (2, 'a', " + at + "4" + end);
    run();
    run();
    assertThat(watermark(), is("2024-05-01T09:00:00.1234564"));
    assertThat(log(), contains("1a", "2a"));
    assertMirrored();
    tidemark("plan").prints("nothing new");
  }

  @Test
  void aTimeOfSevenDigitsCanBeDeclaredATimestampUntilOneHasTheSeventh() {
    erp.execute(
        "CREATE TABLE t (id int, v varchar(9), ts datetime2)",
        "INSERT INTO t VALUES (1, 'a', '2024-05-01T09:00:00.123456')");
    project(
        "columns: {id: int, v: varchar, ts: timestamp}, sync: {mode: incremental, cursor: ts}",
        "WHERE year(ts) = 2024");
    run();
    assertThat(mart.rows("SELECT ts FROM now"), contains("2024-05-01 09:00:00.123456"));
    erp.execute("INSERT INTO t VALUES (2, 'a', '2024-05-01T09:00:01.1234567')");
    tidemark("run").fails(1, "'ts'", "09:00:01.1234567");
  }

  @Test
  void aProcedureIsGivenItsBoundsAndLosesNoTie() {
    erp.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), ts datetime2(3))",
        "CREATE TABLE calls (since datetime)",
        "CREATE PROCEDURE changes @since datetime, @until datetime, @v varchar(9) AS BEGIN INSERT"
            + " INTO calls VALUES (@since); SELECT id, v, ts FROM t WHERE v = @v AND (@since IS"
            + " NULL OR ts > @since) AND (@until IS NULL OR ts < @until) END",
        "INSERT INTO t VALUES (1, 'a', '2024-05-01T09:00:00.003'), (9, 'x', '2024-05-01T08:00:00'),"
            + " (8, 'a', NULL)");
    project(
        "procedure: changes, parameters: {since: $watermark, until: $watermark_upper, v: a}, sync:"
            + " {mode: incremental, cursor: ts}",
        "");
    run();
    erp.execute("DELETE FROM calls", "INSERT INTO t VALUES (2, 'a', '2024-05-01T09:00:00.003')");
    run();
    erp.execute("INSERT INTO t VALUES (3, 'a', '2024-05-01T09:00:00.010')");
    run();
    run();
    assertThat(log(), contains("1a", "2a", "3a", "8a"));
    assertThat(
        erp.rows("SELECT DISTINCT CONVERT(varchar(30), since, 121) FROM calls"),
        contains("2024-05-01 09:00:00.000"));
  }

  @Test
  void anotherSqlServerGetsTheSourcesTypesAndValues() {
    erp.execute(
        """
        CREATE TABLE t (id char(3) PRIMARY KEY, v varchar(9) COLLATE Latin1_General_100_CS_AS, tiny tinyint, cash money, \
        n numeric(38,38), r real, b binary(3), old datetime, small smalldatetime, t7 time, d7 datetime2, z7 datetimeoffset, \
        d0 datetime2(0), x xml, long varchar(8000), "a""b]" nchar(2), g uniqueidentifier)\
        """,
        """
        INSERT INTO t VALUES ('a', 'é ', 255, -922337203685477.5808, 0.00000000000000000000000000000000000001, 0.1, 0x0100, \
        '1753-01-01T00:00:00.003', '2079-06-06T23:59:00', '23:59:59.9999999', '0001-01-01T00:00:00.0000001', \
        '1582-10-10T09:00:00.1234567-05:30', '2024-03-31T02:30:00', '<a>é</a>', REPLICATE('x', 8000), N'Ж', NEWID())\
        """,
        "INSERT INTO t (id) VALUES ('b')");
    project("", "");
    run();
    erp.execute("UPDATE t SET id = 'B' WHERE id = 'b'", "UPDATE t SET v = 'é' WHERE id = 'a'");
    run().prints("2 updated");
    String types =
        "SELECT name, system_type_id, max_length, scale, collation_name FROM sys.columns WHERE"
            + " object_id = OBJECT_ID('?') ORDER BY column_id";
    assertThat(mart.rows(types.replace("?", "now")), is(erp.rows(types.replace("?", "t"))));
    assertMirrored();
    assertThat(
        mart.rows("SELECT CAST(z7 AS varchar(40)) FROM now WHERE id = 'a'"),
        contains("1582-10-10 09:00:00.1234567 -05:30"));
  }

  @Test
  void awkwardValuesGoFromPostgresAndComeBackEqual() {
    PostgresDb postgres = PostgresServer.shared().newDatabase();
    postgres
        .sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, \"group\" text, \"a\"\"b\" numeric, d"
                + " numeric(38,18), f float8, u uuid, b bytea, day date, ts timestamp, tz"
                + " timestamptz, tm time, j json, ok bool)",
            "INSERT INTO t VALUES (1, '', 1e50, -99999999999999999999.999999999999999999, 0.1,"
                + " gen_random_uuid(), '', '1500-03-01', '2024-03-31 02:30', '1582-10-10"
                + " 00:00:00.000001+00', '23:59:59.999999', '[1234567890123456789012345]', true)",
            "INSERT INTO t (id, \"group\", \"a\"\"b\", b) VALUES (2, E'𝄞 \\\\\\n"
                + "''; ', 1 / 7.0, '\\x0000')",
            "INSERT INTO t (id) VALUES (3)",
            "CREATE TABLE back (LIKE t)");
    write(
        "connections.yml", "pg: {" + postgres.settings() + "}\nmart: {" + martDb.settings() + "}");
    write(
        "pipelines/there.sql",
        "INSERT INTO {{ sink('mart', 'Order', strategy: 'merge') }} FROM {{ source('pg', 't') }}");
    run();
    write(
        "pipelines/back.sql",
        "INSERT INTO {{ sink('pg', 'back', strategy: 'replace') }} FROM {{ source('mart', 'Order')"
            + " }}");
    run("back");
    assertThat(
        postgres.sql().rows("SELECT back::text FROM back ORDER BY id"),
        is(postgres.sql().rows("SELECT t::text FROM t ORDER BY id")));
  }
}
