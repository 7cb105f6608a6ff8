package dev.tidemark.connectors.mysql;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorContract;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that were there before the first load, and users with few grants. */
class MySqlTargetTest {
  private static final SinkLoad.Merge BY_KEY =
      new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

  @TempDir Path folder;
  private final List<Problem> warnings = new ArrayList<>();
  private MariaDb db;
  private Sql sql;
  private ConnectorUnderTest specs;

  @BeforeEach
  void createDatabase() {
    assumeTrue(MariaDbServer.isAvailable());
    db = MariaDbServer.shared().newDatabase();
    sql = db.sql();
    specs = new ConnectorUnderTest(folder, db.settings());
  }

  private RowCounts load(
      String policy, Schema schema, SinkLoad.Merge merge, boolean empties, String... rows) {
    try (Sink sink = specs.sink(", schema_policy: '" + policy + "'")) {
      long epoch = sink.ledger().epoch();
      SinkLoad load = ConnectorUnderTest.load((int) epoch, epoch, schema, merge, empties);
      warnings.addAll(sink.check(load));
      return sink.publish(
          load,
          List.of(ConnectorUnderTest.stage(sink, load, 0, SampleBatches.of(schema, rows))),
          "{}");
    }
  }

  private RowCounts merge(Schema schema, String... rows) {
    return load("fail_on_change", schema, BY_KEY, false, rows);
  }

  private void connectWith(String grant) {
    String user = "u" + db.name();
    sql.execute(
        "CREATE USER " + user + " IDENTIFIED BY '" + PostgresServer.PASSWORD + "'",
        "GRANT " + grant + " TO " + user);
    specs =
        new ConnectorUnderTest(folder, db.settings().replaceFirst("user: \\w+", "user: " + user));
  }

  @ParameterizedTest
  @ValueSource(strings = {"bigint", "decimal(30,0)"})
  void longNumbersThatAreStagedAsTextAreComparedExactly(String key) {
    Schema numbers = SampleBatches.schema(List.of("bignum", "bignum"));
    sql.execute("CREATE TABLE t (c0 " + key + " PRIMARY KEY, c1 decimal(38,18))");
    merge(numbers, "1234567890123456789|1000.000000000000000001");
    assertThat(merge(numbers, "1234567890123456790|5"), is(new RowCounts(1, 0, 0, 0)));
    assertThat(
        merge(numbers, "1234567890123456789|1000.000000000000000002"),
        is(new RowCounts(0, 1, 0, 0)));
    assertThat(
        sql.rows("SELECT * FROM t ORDER BY c0"),
        contains(
            "1234567890123456789|1000.000000000000000002",
            "1234567890123456790|5.000000000000000000"));
  }

  @Test
  void aJsonColumnTakesADocumentUnlessItWouldRoundANumber() {
    Schema documents = SampleBatches.schema(List.of("int", "json"));
    sql.execute("CREATE TABLE t (c0 int PRIMARY KEY, c1 json)");
    merge(documents, "1|{\"b\":0.30000000000000004,\"a\":1}");
    assertThat(merge(documents, "1|{\"b\":0.30000000000000004,\"a\":1}"), is(RowCounts.NONE));
    String precise = "2|[1234567890123456.78]";
    if (MariaDbServer.shared().isMySql()) {
      assertThat(
          assertThrows(TidemarkException.class, () -> merge(documents, precise)).getMessage(),
          containsString("column 'c1' holds"));
    } else {
      merge(documents, precise);
      assertThat(sql.value("SELECT * FROM t WHERE c0 = 2"), is(precise));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "timestamp(3) NULL|timestamptz||2024-01-01 00:00:00.000001+00|timestamp(6)",
        "varchar(2)|varchar|char(4) COLLATE utf8mb4_bin|long|varchar(4)",
        "varchar(9) UNIQUE|varchar||fits|varchar(9)",
        "varchar(6000) COLLATE utf8mb4_general_ci|varchar|varchar(6000) COLLATE"
            + " utf8mb4_bin|fits|varchar(6000)",
        "enum('a','it''s') NOT NULL|varchar|enum('a','b','it''s') COLLATE"
            + " utf8mb4_bin|b|enum('a','b','it''s')"
      })
  void evolveKeepsWhatAColumnMeans(
      String held, String type, String own, String value, String widened) {
    sql.execute("CREATE TABLE t (c0 " + held + ")");
    Schema schema =
        Schema.of(
            new Column(
                "c0",
                TypeNames.parse(type).orElseThrow(),
                own == null ? null : new NativeType("mysql", own)));
    load("evolve", schema, null, false, value);
    assertThat(sql.value("SHOW COLUMNS FROM t"), startsWith("c0|" + widened + "|"));
    assertThat(sql.value("SELECT count(*) FROM t"), is("1"));
  }

  @Test
  void aMergeIntoATableWithNoIndexOnItsKeysWorksAndSaysWhatWouldHelp() {
    sql.execute(
        "CREATE TABLE t (c0 bigint, c1 text, INDEX (c1(1), c0))",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    assertThat(merge(ConnectorContract.PAIRS, "2|c", "3|d"), is(new RowCounts(1, 1, 0, 0)));
    assertThat(sql.rows("SELECT * FROM t ORDER BY c0"), contains("1|a", "2|c", "3|d"));
    assertThat(warnings.get(0).fix(), endsWith("ADD INDEX (`c0`)"));
  }

  @Test
  void replacingLeavesAloneATableThatTheUserCannotSee() {
    MariaDb other = MariaDbServer.shared().newDatabase();
    sql.execute(
        "CREATE TABLE t (c0 bigint PRIMARY KEY, c1 bigint, FOREIGN KEY (c1) REFERENCES t (c0))",
        "INSERT INTO t VALUES (1, NULL), (2, 1)");
    other
        .sql()
        .execute(
            "CREATE TABLE u (c0 bigint, FOREIGN KEY (c0) REFERENCES "
                + db.name()
                + ".t (c0) ON DELETE CASCADE)",
            "INSERT INTO u VALUES (1)");
    connectWith(
        "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, CREATE TEMPORARY TABLES ON "
            + db.name()
            + ".*");
    load("fail_on_change", SampleBatches.schema(List.of("bigint", "int")), null, true, "1|NULL");
    assertThat(
        List.of(sql.value("SELECT * FROM t"), other.sql().value("SELECT * FROM u")),
        contains("1|NULL", "1"));
  }

  @Test
  void aServerThatInsistsOnPrimaryKeysGetsAHiddenOne() {
    String setting =
        "SET GLOBAL "
            + (MariaDbServer.shared().isMySql()
                ? "sql_require_primary_key"
                : "innodb_force_primary_key");
    sql.execute(setting + " = ON");
    try {
      load("fail_on_change", ConnectorContract.PAIRS, null, false, "1|a", "1|a");
    } finally {
      sql.execute(setting + " = OFF");
    }
    assertThat(sql.rows("SELECT * FROM t"), contains("1|a", "1|a"));
  }

  @Test
  void aGrantOnSomeColumnsReadsThose() {
    sql.execute(
        "CREATE TABLE t (id int PRIMARY KEY, hidden text, v text)",
        "INSERT INTO t VALUES (1, 'x', 'a')");
    connectWith("SELECT (id, v) ON t");
    try (Source source = specs.source("")) {
      assertThat(
          ConnectorUnderTest.read(source, new ScanRequest(source.describe().columns(), null)),
          contains("1|a"));
    }
  }
}
