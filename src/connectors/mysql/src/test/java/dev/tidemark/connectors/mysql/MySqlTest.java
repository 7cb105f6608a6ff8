package dev.tidemark.connectors.mysql;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.TableContract;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("mysql")
class MySqlTest extends TableContract {
  private MariaDb db;

  @BeforeAll
  static void requireServer() {
    assumeTrue(MariaDbServer.isAvailable());
  }

  @Override
  protected String connection() {
    db = MariaDbServer.shared().newDatabase();
    return db.settings();
  }

  @Override
  protected Sql sql() {
    return db.sql();
  }

  @Override
  protected boolean hasCalendarLimits() {
    return true;
  }

  private static final SinkLoad.Merge BY_KEY =
      new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

  private static final String OWN_TYPES =
      """
      id bigint unsigned PRIMARY KEY, flag tinyint(1), z int(5) zerofill, m mediumint unsigned, b1 bit(1), b64 bit(64), y year, f float, d double,
      n decimal(65,30), l varchar(5) CHARACTER SET latin1, e enum('int(1)', 'b'), s set('x', 'y'), bin binary(2), g point, ts timestamp(3) NULL, dt datetime, t time(2), j json\
      """;

  private Batch readAll(Source source, Schema columns) {
    Batch all = new Batch(columns);
    try (BatchReader reader = source.read(new ScanRequest(columns, null), "")) {
      reader.forEach(
          batch -> IntStream.range(0, batch.rows()).forEach(row -> all.addRow(batch, row)));
    }
    return all;
  }

  @Test
  void betweenTwoServersEveryTypeAndValueIsKept() {
    sql()
        .execute(
            "CREATE TABLE t (" + OWN_TYPES + ")",
            """
            INSERT INTO t VALUES (18446744073709551615, 7, 42, 16777215, 1, ~0, 2155, 1.2345678, 0.30000000000000004, 1e34 + 0.5, 'é', 'int(1)', 'x,y', 'a', POINT(1, 2),
            '2038-01-19 03:14:07.999', '0001-01-01 00:00:00', '24:00:00', '[1]')\
            """,
            "INSERT INTO t (id) VALUES (0)");
    String definition =
        "SELECT column_name, replace(replace(column_type, ' zerofill', ''), '(5) uns', '(10) uns'),"
            + " collation_name FROM information_schema.columns WHERE table_schema = database() AND"
            + " table_name = 't' AND column_name NOT IN ('j', 'z') ORDER BY ordinal_position";
    List<String> types = sql().rows(definition);
    List<String> before = contents("");
    Batch rows;
    try (Source source = specs.source("")) {
      rows = readAll(source, source.describe().columns());
    }
    sql().execute("DROP TABLE t");
    SinkLoad load =
        ConnectorUnderTest.load(
            1, 0, rows.schema(), new SinkLoad.Merge(List.of("id"), List.of(), false, false), false);
    SinkLoad again = ConnectorUnderTest.load(2, 1, rows.schema(), load.merge(), false);
    sink.publish(load, List.of(ConnectorUnderTest.stage(sink, load, 0, rows)), "{}");

    assertThat(
        sink.publish(again, List.of(ConnectorUnderTest.stage(sink, again, 0, rows)), "{}"),
        is(RowCounts.NONE));
    assertThat(contents(""), is(before));
    assertThat(sql().rows(definition), is(types));
    assertThat(
        before.get(1),
        allOf(
            startsWith(
                "18446744073709551615|7|42|16777215|true|18446744073709551615|2155|1.2345678|0.30000000000000004|"),
            containsString("|é|int(1)|x,y|\\x6100|"),
            endsWith("|2038-01-19 03:14:07.999000+00:00|0001-01-01 00:00:00|24:00:00|[1]")));
  }

  @ParameterizedTest
  @CsvSource({"date, 2024-02-00", "time, 100:00:00", "time, -01:00:00"})
  void aValueThatIsOnNoCalendarOrClockIsRefusedOrReadAsText(String type, String value) {
    sql()
        .execute(
            "SET sql_mode = ''",
            "CREATE TABLE t (v " + type + ")",
            "INSERT INTO t VALUES ('" + value + "')");
    assertThat(
        assertThrows(TidemarkException.class, () -> contents("")).getMessage(),
        allOf(containsString("column 'v' holds '" + value + "'"), containsString("varchar")));
    try (Source source = specs.source("")) {
      assertThat(
          ConnectorUnderTest.read(
              source, new ScanRequest(Schema.of(Column.of("v", DataType.TEXT)), null)),
          contains(value));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "double, NaN, double",
    "date, infinity, date",
    "timestamp, 10000-01-01, datetime(6)",
    "timestamp, 2024-01-01 00:00:00.5, datetime",
    "double, 0.1, float",
    "bigint, 9007199254740993, double",
    "'decimal(5,2)', 1.25, 'decimal(5,1)'",
    "varchar, 𝄞, text CHARACTER SET latin1",
    "varchar, 'a ', char(2)",
    "varchar, b, 'enum(''B'')'",
    "bigint, -1, int unsigned",
    "timestamptz, NULL, timestamp NOT NULL",
    "bigint, NULL, int AUTO_INCREMENT PRIMARY KEY"
  })
  void aValueThatTheServerWouldChangeNamesItsColumn(String type, String value, String target) {
    sql().execute("CREATE TABLE t (c0 " + target + ")");
    Problem problem =
        assertThrows(
                TidemarkException.class,
                () ->
                    commitTo(
                        sink,
                        SampleBatches.schema(List.of(type)),
                        null,
                        value.replace("10000-", "+10000-")))
            .problem();
    assertThat(problem.toString(), allOf(containsString("TM206"), containsString("column 'c0'")));
    assertThat(sql().value("SELECT count(*) FROM t"), is("0"));
  }

  @Test
  void aKeyThatTheTargetsCollationBlursIsNeverMergedIntoAnother() {
    Schema texts = SampleBatches.schema(List.of("varchar", "varchar"));
    sql().execute("CREATE TABLE t (c0 varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY, c1 text)");
    commitTo(sink, texts, BY_KEY, "a|1");
    commitTo(sink, texts, BY_KEY, "a|2");
    assertThat(
        assertThrows(TidemarkException.class, () -> commitTo(sink, texts, BY_KEY, "A|3"))
            .getMessage(),
        containsString("Duplicate entry"));
    assertThat(contents(""), contains("a|2"));
  }

  @Test
  void aSourceWithTheSameCollationMayRespellItsKey() {
    Schema own =
        Schema.of(
            new Column(
                "c0",
                DataType.TEXT,
                new NativeType("mysql", "varchar(9) COLLATE utf8mb4_general_ci")));
    commitTo(sink, own, BY_KEY, "a");
    assertThat(commitTo(sink, own, BY_KEY, "A"), is(new RowCounts(0, 1, 0, 0)));
    assertThat(contents(""), contains("A"));
  }

  @Test
  void evolveKeepsTheRestOfAColumnsDefinition() {
    sql()
        .execute(
            "CREATE TABLE t (c0 tinyint unsigned NOT NULL DEFAULT 3 COMMENT 'kept', c1 varchar(2)"
                + " COLLATE utf8mb4_bin, c2 datetime)");
    commitTo(
        specs.sink(", schema_policy: 'evolve'"),
        SampleBatches.schema(List.of("smallint", "varchar", "timestamp")),
        null,
        "-300|long|2024-01-01 00:00:00.5");
    assertThat(contents(""), contains("-300|long|2024-01-01 00:00:00.500000"));
    assertThat(
        sql().value("SHOW CREATE TABLE t"),
        allOf(
            matchesPattern("(?s).*NOT NULL DEFAULT '?3'? COMMENT 'kept'.*"),
            containsString("COLLATE utf8mb4_bin")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE TABLE t (c0 bigint, c1 text) ENGINE = MyISAM|cannot undo",
        "CREATE TABLE t (c0 bigint PRIMARY KEY, c1 text); CREATE TABLE u (c0 bigint, FOREIGN KEY"
            + " (c0) REFERENCES t (c0) ON DELETE CASCADE)|'u' refers to it"
      })
  void aTableThatCannotBeReplacedSafelyIsRefused(String definition, String message) {
    sql().execute(definition);
    assertThat(
        assertThrows(TidemarkException.class, () -> commit(null, true, "1|a")).getMessage(),
        containsString(message));
  }

  @Test
  void aStageThatWasEmptiedIsNoticed() {
    commit(null, false, "0|old");
    SinkLoad load = ConnectorUnderTest.load(1, 1, PAIRS, BY_KEY, false);
    List<StagingReceipt> receipts = List.of(stage(load, 0, "1|a"));
    String stage = sql().value("SHOW TABLES LIKE 'tidemark_stage%'");
    sql().execute("DELETE FROM " + stage);
    assertThat(
        assertThrows(TidemarkException.class, () -> sink.publish(load, receipts, "{}"))
            .problem()
            .code(),
        is(ErrorCode.STAGING_LOST));
    assertThat(contents(""), contains("0|old"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", partition_column: 'skewed'",
        ", partition_column: 'name'",
        ", partition_column: 'day'",
        ", partition_column: 'size'"
      })
  void splitsCoverEveryRowOnceWhateverTheKeyHolds(String column) {
    sql()
        .execute(
            "SET sql_mode = ''",
            "CREATE TABLE t (id int PRIMARY KEY, skewed int, name varchar(20), day date NOT NULL,"
                + " size enum('s', 'm', 'l'))",
            "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i"
                + " < 100) SELECT i, nullif(i DIV 90, 0), concat(elt(1 + i % 3, 'a', 'A', 'it''s"
                + " \\\\'), i DIV 7), if(i < 9, 0, date '2024-01-01' + INTERVAL i DAY), 1 + i % 3"
                + " FROM n");
    List<String> whole = contents(", partitions: 1");
    assertThat(whole, hasSize(100));
    assertThat(contents(", partitions: 3" + column), is(whole));
  }

  @Test
  void aQueryIsInTheServersOwnDialect() {
    sql()
        .execute(
            "CREATE TABLE u (n bigint unsigned, d decimal(6,2), `a``b` tinyint(1))",
            "INSERT INTO u VALUES (18446744073709551615, -9999.99, 7)");
    assertThat(
        contents(
            ", query: 'SELECT n, d, d * 2 AS twice, `a``b`, \"text\" AS w, x''00'' AS b, NULL AS"
                + " nothing FROM u -- note'"),
        contains("18446744073709551615|-9999.99|-19999.98|7|text|\\x00|NULL"));
  }

  @Test
  void theCommandTimeoutAndTheTlsModeAreHonoured() {
    ConnectorUnderTest impatient =
        new ConnectorUnderTest(folder, db.settings() + ", command_timeout_seconds: 1");
    try (Source source =
        impatient.source(", query: 'SELECT sleep(3) AS s FROM (SELECT 1 UNION SELECT 2) two'")) {
      ScanRequest scan = new ScanRequest(source.describe().columns(), null);
      assertThat(
          assertThrows(TidemarkException.class, () -> ConnectorUnderTest.read(source, scan))
              .getMessage(),
          containsString("exceeded"));
    }
    assumeFalse(MariaDbServer.shared().isMySql());
    try (Source source =
        new ConnectorUnderTest(folder, db.settings() + ", ssl_mode: require").source("")) {
      assertThat(
          assertThrows(TidemarkException.class, source::describe).getMessage(),
          allOf(containsString("TM200"), containsString("ssl_mode")));
    }
  }
}
