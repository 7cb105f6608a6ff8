package dev.tidemark.connectors.mysql.endtoend;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ChangeLogSuite;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mysql")
class MariaDbChangesTest extends ChangeLogSuite {
  private static MariaDbServer server;
  private MariaDb sourceDb;

  @BeforeAll
  static void startServer() {
    assumeTrue(MariaDbServer.isAvailable());
    server = MariaDbServer.startWithBinlog();
  }

  @Override
  protected Sql newSource() {
    sourceDb = server.newDatabase();
    return sourceDb.sql();
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  @Test
  void everyTypeComesFromTheBinlogAsItDoesFromASnapshot() {
    String own = MariaDbServer.isMySql() ? "u char(36), w varchar(40)" : "u uuid, w inet6";
    source.execute(
        """
        CREATE TABLE t (id bigint unsigned PRIMARY KEY, a tinyint(1), b mediumint, c int unsigned, d decimal(65,30),
          e decimal(9,2), f float, g double, h bit(1), i bit(64), j year, k date, l time(3), m datetime(6), n timestamp(1) NULL,
          o char(100), p varchar(300) CHARSET latin1, q text CHARSET sjis, r binary(4), s longblob, x enum('a', 'it''s', '😀'),
          y set('a', 'b', 'c'), z json, aa point, ab varchar(9) CHARSET utf16, ac datetime,
        """
            + own
            + ")");
    assertLogEqualsSnapshot(
            "SET sql_mode = ''",
            """
            INSERT INTO t VALUES
            (18446744073709551615, 7, -8388608, 4294967295, -12345678901234567890.000000000000000000000000000001, -0.05, 1.1, 4.9e-324,
              1, 0xFFFFFFFFFFFFFFFF, 2155, '0000-00-00', '23:59:59.999', '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.9',
              'é😀 ', 'é€', '日本', 0x01, 0x00FF, '😀', 'a,c', '{"a": [1, 2.5, 1e20, 1.0, "\\\\n\\\\u0001é", null], "b": 18446744073709551615}', POINT(1, 2), 'é😀',
              '1500-03-01', '123e4567-e89b-12d3-a456-426614170000', '::ffff:1.2.3.0'),
            (1, -1, 5, 0, 0, 9999999.99, -3.4e38, 0.1, 0, 5, 0, '2024-02-29', '00:00:00', '0000-00-00', '0000-00-00', '', '', '', '', '',
              'it''s', '', '[]', NULL, '', '2024-03-31 02:30:00', 'f81d4fae-7dec-41d0-a765-00a0c91e6bf6', '::')
            """,
            "INSERT INTO t (id, x) VALUES (2, 'none')")
        .warns("TM518", "0000-00-00");
    assertThat(rows("SELECT id, a, k FROM copy WHERE id > 2"), is("18446744073709551615|7|NULL"));
  }

  @Test
  void randomValuesComeFromTheBinlogAsTheyDoFromTheDriver() {
    Random random = new Random(3);
    List<String> columns = new ArrayList<>();
    List<Supplier<String>> values = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      int precision = 1 + random.nextInt(65);
      int scale = random.nextInt(Math.min(precision, 30) + 1);
      columns.add("n" + i + " decimal(" + precision + "," + scale + ")");
      values.add(
          () ->
              new BigDecimal(
                      new BigInteger(random.nextInt(230), random)
                          .mod(BigInteger.TEN.pow(precision)),
                      scale)
                  .multiply(BigDecimal.valueOf(random.nextBoolean() ? 1 : -1))
                  .toPlainString());
    }
    for (int digits = 0; digits <= 6; digits++) {
      for (String type : List.of("time", "datetime", "timestamp")) {
        columns.add(type + digits + " " + type + "(" + digits + ") NULL");
        values.add(
            () -> {
              LocalDateTime moment =
                  LocalDateTime.of(1971, 1, 1, 0, 0)
                      .plusSeconds(random.nextInt(2_000_000_000))
                      .plusNanos(random.nextInt(400_000) * 1000L);
              return "'" + (type.equals("time") ? moment.toLocalTime() : moment) + "'";
            });
      }
    }
    source.execute("CREATE TABLE t (id int PRIMARY KEY, " + String.join(", ", columns) + ")");
    assertLogEqualsSnapshot(
        IntStream.range(0, 200)
            .mapToObj(
                id ->
                    values.stream().map(Supplier::get).collect(joining(", ", "(" + id + ", ", ")")))
            .collect(joining(", ", "INSERT INTO t VALUES ", "")));
  }

  @Test
  void timesThatNoClockShowsAreRefusedOrReadAsText() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, a time(1), b time(4), c time(6), d time, e"
            + " timestamp(3) NULL, f date)");
    setup();
    run();
    commit("INSERT INTO t (id, d) VALUES (9, '-838:59:59')");
    tidemark("run").fails(1, "TM206", "'d'", "varchar");
    source.execute("DELETE FROM t");
    target.execute("DROP TABLE copy");
    tidemark("reset", "--all", "--yes").succeeds();
    entities(
        "t: {read: {columns: {id: int, a: varchar, b: varchar, c: varchar, d: varchar, e: varchar,"
            + " f: varchar}, sync: {mode: cdc}}}");
    assertLogEqualsSnapshot(
        "SET sql_mode = ''",
        "INSERT INTO t VALUES (1, '-00:00:00.1', '-01:02:03.0004', '-838:59:58.999999',"
            + " '-838:59:59', '2024-01-01 10:00:00.120', '2024-00-00')");
  }

  @Test
  void aBinlogThatWasPurgedOrResetStopsTheRun() {
    table("(1, 'a')");
    run();
    commitEach("FLUSH BINARY LOGS", "INSERT INTO t VALUES (2, 'b')", "FLUSH BINARY LOGS");
    run().quietly();
    assertThat(copy(), is("1a 2b"));
    commitEach("DELETE FROM t WHERE id = 1", "FLUSH BINARY LOGS");
    // MariaDB keeps a file until its transactions are safe on disk.
    while (source.rows("SHOW BINARY LOGS").size() > 1) {
      source.execute("PURGE BINARY LOGS BEFORE '2037-01-01'");
    }
    assertStops("DO 0", "purged");
    String reset = MariaDbServer.isMySql() ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER";
    assertStops(reset, "ends before");
    assertStops("DO SLEEP(1); " + reset + "; INSERT INTO t VALUES (3, 'c')", "reset");
  }

  @Test
  void whatTheBinlogDoesNotTellStopsTheRun() {
    table("(1, 'a')");
    run();
    assertStops("SET binlog_format = STATEMENT; UPDATE `t` SET v = 'b'", "as a statement");
    assertStops("SET binlog_row_image = MINIMAL; UPDATE t SET v = 'c'", "binlog_row_image");
    assertStops(
        "XA START 'x'; UPDATE t SET v = 'd'; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'",
        "XA transaction");
    assertStops("CREATE TABLE u LIKE t; RENAME TABLE t TO old, u TO t", "renamed");
    assertStops("ALTER TABLE t DROP v, ADD v varchar(100)", "dropped and added");
  }

  @Test
  void columnsAreFoundWhereTheyWereWhenARowWasLogged() {
    pipeline("SELECT id, v FROM {{ source('src', 't') }}", MIRROR);
    table();
    run();
    commitEach(
        "INSERT INTO t VALUES (1, 'a')",
        "ALTER TABLE t ADD w varchar(9) AFTER id, ADD INDEX (v)",
        "INSERT INTO t VALUES (2, 'x', 'b')",
        "CREATE TABLE other (t int)",
        "DROP TABLE other");
    run().quietly();
    assertThat(copy(), is("1a 2b"));
    assertStops(
        "SET sql_log_bin = 0; ALTER TABLE t MODIFY v varchar(100) AFTER id; SET sql_log_bin = 1;"
            + " INSERT INTO t VALUES (3, 'c', 'x')",
        "unclear");
  }

  @Test
  void allThatIsMissingIsListed() {
    source.execute(
        "CREATE TABLE p (id int PRIMARY KEY)",
        "CREATE TABLE t (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE)",
        "CREATE USER plain IDENTIFIED BY '" + PostgresServer.PASSWORD + "'",
        "GRANT SELECT ON " + sourceDb.name() + ".* TO plain",
        "SET GLOBAL binlog_row_image = NOBLOB");
    edit("connections.yml", "user: tide", "user: plain");
    try {
      tidemark("run")
          .fails(
              1,
              "TM217",
              "binlog_row_image is NOBLOB",
              "GRANT REPLICATION SLAVE",
              MariaDbServer.isMySql() ? "" : "cascades");
    } finally {
      source.execute("SET GLOBAL binlog_row_image = FULL");
    }
  }
}
