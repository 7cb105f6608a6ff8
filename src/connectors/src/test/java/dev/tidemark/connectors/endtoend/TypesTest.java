package dev.tidemark.connectors.endtoend;

import static java.util.Objects.requireNonNullElse;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.AwkwardValues;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypesTest extends ProjectFixture {
  private static final String CASE_11 =
      "SELECT CAST(free AS text), CAST(year AS text), CAST(wide AS text), txt = '', CAST(doc AS"
          + " text), CAST(day AS text) FROM TABLE ORDER BY id";
  private static final String DECLARED =
      """
      columns: {id: int, free: varchar, year: 'decimal(4,0)', wide: 'decimal(38,18)', txt: varchar, doc: json, day: date, at: timestamp, atz: timestamptz,
        clock: time, flag: boolean, small: smallint, big: bigint, f4: float, f8: double, uid: uuid, bin: blob, gap: varchar, mood: varchar}\
      """;

  private Sql postgres;

  @BeforeEach
  void createTable() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    postgres = db.sql();
    postgres.execute(
        "CREATE TYPE mood AS ENUM ('fine')",
        "CREATE TABLE t (" + AwkwardValues.COLUMNS + ")",
        "INSERT INTO t VALUES " + AwkwardValues.ROWS);
    write(
        "connections.yml",
        """
        pg: {SETTINGS}
        duck: {connector: duckdb, path: db/d.duckdb}
        lite: {connector: sqlite, path: db/s.sqlite}
        files: {connector: localfiles, root: lake}
        ice: {connector: iceberg, warehouse: ice}
        delta: {connector: delta, root: delta}
        """
            .replace("SETTINGS", db.settings()));
  }

  private void copy(String name, String sink, String source, String select) {
    write(
        "pipelines/" + name + ".sql",
        "INSERT INTO {{ sink("
            + sink
            + ") }} SELECT "
            + select
            + " FROM {{ source("
            + source
            + ") }}");
  }

  @Test
  void case11AnotherReaderSeesTheSameValuesInParquetAndEachDatabase() {
    write(
        "pipelines/p.sql",
        "INSERT INTO [{{ sink('pg', 'out.t') }}, {{ sink('duck', 't') }}, {{ sink('lite', 't') }},"
            + " {{ sink('files', 't') }}] SELECT * FROM {{ source('pg', 't') }}");

    run();

    List<String> expected =
        List.of(
            "0.14285714285714285714|1987|99999999999999999999.999999999999999999|true|{\"n\":"
                + " 1234567890123456789012345}|1500-03-01",
            "1"
                + "0".repeat(50)
                + "|-1|-99999999999999999999.999999999999999999|false|[]|9999-12-31",
            "NULL|NULL|NULL|NULL|NULL|NULL");
    String query =
        CASE_11.replace(
            "txt = ''", "CASE WHEN txt = '' THEN 'true' WHEN txt <> '' THEN 'false' END");
    assertThat(postgres.rows(query.replace("TABLE", "out.t")), is(expected));
    assertThat(
        Sql.duckdb(folder.resolve("db/d.duckdb")).rows(query.replace("TABLE", "t")), is(expected));
    assertThat(
        Sql.sqlite(folder.resolve("db/s.sqlite")).rows(query.replace("TABLE", "t")), is(expected));
    assertThat(parquet("lake", query.replace("TABLE", "files")), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "'duck', 'via'|",
        "'lite', 'via'|",
        "'files', 'via', format: 'parquet'|",
        "'files', 'via', format: 'parquet'|, compression: 'zstd'",
        "'files', 'via', format: 'csv'|",
        "'files', 'via', format: 'tsv'|, compression: 'gzip'",
        "'files', 'via', format: 'json'|",
        "'files', 'via', format: 'json'|, layout: 'array'",
        "'ice', 'via'|, strategy: 'merge'",
        "'delta', 'via'|, strategy: 'merge'",
        "'pg', 'via'|"
      })
  @Tag("slow")
  void awkwardValuesComeBackEqualFromEverySink(String via, String writing) {
    boolean isText = via.matches(".*(sv|json).*");
    postgres.execute("CREATE TABLE back (LIKE t)");
    copy("there", via + requireNonNullElse(writing, ""), "'pg', 't'", "*");
    copy(
        "back",
        "'pg', 'back'",
        via + (isText ? ", " + DECLARED.replaceAll(": (\\w+)([,}])", ": '$1'$2") : ""),
        "*");

    run().quietly();

    assertThat(
        postgres.rows("SELECT back::text FROM back ORDER BY id"),
        is(postgres.rows("SELECT t::text FROM t ORDER BY id")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*",
        "* REPLACE (id + 0 AS id)",
        "* REPLACE (min(id) OVER (PARTITION BY id) AS id)"
      })
  void betweenPostgresDatabasesEveryRouteKeepsTypesAndValues(String select) {
    postgres.execute(
        "ALTER TABLE t DROP mood, ADD tags varchar(5)[] DEFAULT '{a,NULL,\"\"}', ADD ip inet"
            + " DEFAULT '10.0.0.1', ADD code char(3) DEFAULT 'x', ADD far timestamptz DEFAULT"
            + " 'infinity'");
    copy("p", "'pg', 'twin', strategy: 'merge', keys: ['id']", "'pg', 't'", select);

    run();
    run().prints("3 read, 0 inserted, 0 updated");

    String types =
        "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0 AND"
            + " NOT attisdropped AND attrelid = 'NAME'::regclass ORDER BY attnum";
    assertThat(
        postgres.rows(types.replace("NAME", "twin")),
        is(postgres.rows(types.replace("NAME", "t"))));
    assertThat(
        postgres.rows("SELECT twin::text FROM twin ORDER BY id"),
        is(postgres.rows("SELECT t::text FROM t ORDER BY id")));
  }

  @Test
  void arraysReachParquetAndDuckDbAsLists() {
    postgres.execute(
        "CREATE TABLE a AS SELECT 1 AS id, ARRAY[1, NULL, 3] AS n, ARRAY['x', ''] AS \"a b\","
            + " '{}'::date[] AS d, ARRAY[-1.5]::numeric(30,2)[] AS m, NULL::uuid[] AS u");
    write(
        "pipelines/p.sql",
        "INSERT INTO [{{ sink('duck', 'a') }}, {{ sink('files', 'a') }}] SELECT * FROM {{"
            + " source('pg', 'a') }}");

    run();

    String query =
        "SELECT n::text, \"a b\"::text, d::text, m::text, u::text, typeof(m), typeof(u) FROM ";
    String expected = "[1, NULL, 3]|[x, '']|[]|[-1.50]|NULL|DECIMAL(30,2)[]|UUID[]";
    assertThat(parquet("lake", query + "files"), contains(expected));
    assertThat(Sql.duckdb(folder.resolve("db/d.duckdb")).rows(query + "a"), contains(expected));
  }

  @Test
  void case12AwkwardNamesAllLoad() {
    postgres.execute(
        "CREATE TABLE \"Order\" (\"group\" int PRIMARY KEY, \"a b\" text, a_b text, \"changedAt\""
            + " timestamp, \"say \"\"hi\"\"; --\" text)",
        "INSERT INTO \"Order\" VALUES (1, 'space', 'bar', '2024-01-01', 'quote')");
    write(
        "pipelines/p.sql",
        """
        INSERT INTO [{{ sink('pg', 'Out.Order', strategy: 'merge') }}, {{ sink('duck', 'Order', strategy: 'merge') }}, {{ sink('lite', 'Order', strategy: 'merge') }},
                     {{ sink('files', 'Order', duplicates: 'accept') }}]
        SELECT * FROM {{ source('pg', 'Order') }} WHERE "changedAt" > {{ watermark('pg', 'Order') }} AND "group" > 0
        """);
    run();
    postgres.execute("UPDATE \"Order\" SET a_b = 'new', \"changedAt\" = '2024-01-02'");

    run();

    String query = "SELECT \"group\", \"a b\", a_b, \"say \"\"hi\"\"; --\" FROM ";
    assertThat(postgres.rows(query + "\"Out\".\"Order\""), contains("1|space|new|quote"));
    assertThat(
        Sql.duckdb(folder.resolve("db/d.duckdb")).rows(query + "\"Order\""),
        contains("1|space|new|quote"));
    assertThat(
        Sql.sqlite(folder.resolve("db/s.sqlite")).rows(query + "\"Order\""),
        contains("1|space|new|quote"));
    assertThat(
        parquet("lake", query + "files ORDER BY \"changedAt\""),
        contains("1|space|bar|quote", "1|space|new|quote"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"duck", "lite", "files"})
  void case12NamesThatATargetCannotTellApartAreRefusedBeforeWriting(String sink) {
    postgres.execute("CREATE TABLE twins AS SELECT 1 AS id, 2 AS \"ID\"");
    copy("p", "'" + sink + "', 'twins'", "'pg', 'twins'", "*");

    tidemark("run").fails(1, "TM208", "'id' and 'ID'");

    assertThat(List.of(listing("db"), listing("lake")), everyItem(is(empty())));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "'NaN'::numeric(5,2)|'files', 'x'|NaN",
        "'NaN'::float8|'lite', 'x'|NaN",
        "'{{1},{2}}'::int[]|'duck', 'x'|dimensions"
      })
  void aValueThatCannotArriveExactlyNamesItsColumn(String value, String sink, String text) {
    postgres.execute("CREATE TABLE odd AS SELECT " + value + " AS culprit");
    copy("p", sink, "'pg', 'odd'", "*");

    tidemark("run").fails(1, "TM206", "column 'culprit'", text);
  }
}
