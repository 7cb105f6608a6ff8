package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The splits are read one after another here, so that a test can act between two of them. */
@Tag("postgres")
class SharedSnapshotTest extends PostgresMirrorFixture {
  private static final String ROWS = "SELECT i, 'a', '2024-01-01' FROM generate_series(1, 3000) i";

  @BeforeEach
  void readInFourSplits() {
    read("partitions: 4");
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', strategy: 'replace') }} " + ALL);
  }

  private void createTable(String definition) {
    source.execute(
        "DROP TABLE t",
        "CREATE TABLE t (id int, v text, ts timestamp)" + definition,
        "INSERT INTO t " + ROWS,
        "ANALYZE t");
  }

  private Result runWithSecondSplitAfter(String... statements) {
    FaultInjector between =
        new FaultInjector().before("read src", 2, () -> source.execute(statements));
    Result result = tidemark(between, "run").succeeds();
    assertThat(between.allFired(), is(true));
    return result;
  }

  private void assertCopied(List<String> rows) {
    assertThat(target.rows("TABLE copy ORDER BY id, v"), is(rows));
  }

  private List<String> sourceRows() {
    return source.rows("TABLE t ORDER BY id, v");
  }

  @Test
  void aLargeTableWithNoKeyIsSplitWithoutBeingAsked() {
    read("");
    source.execute(
        "DROP TABLE t",
        "CREATE TABLE t AS SELECT i AS id FROM generate_series(1, 210000) i",
        "ANALYZE t");

    Result result = run("--log-format", "json");

    assertThat(
        result.events("node_completed").get(0).path("splitsByWorker").elements().next().asInt(),
        is(2));
    assertThat(target.value("SELECT count(*), count(DISTINCT id) FROM copy"), is("210000|210000"));
  }

  /** With a cursor, key ranges would need no snapshot, and the second would miss the moved rows. */
  @Test
  void mostOfALargeTableIsReadByPagesAsOfOneInstant() {
    source.execute(
        "DROP TABLE t",
        "CREATE UNLOGGED TABLE t AS SELECT i AS id, i AS ts FROM generate_series(1, 1050000) i",
        "ALTER TABLE t ADD PRIMARY KEY (id)",
        "ANALYZE t");
    sync("");
    write(PIPELINE, "INSERT INTO {{ sink('lake', 'log', duplicates: 'accept') }} " + ALL);

    runWithSecondSplitAfter("UPDATE t SET id = -id WHERE id % 100000 = 0");

    assertThat(
        parquet("lake", "SELECT count(*), count(DISTINCT id), min(id), max(id) FROM files"),
        is(List.of("1050000|1050000|1|1050000")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "; ALTER TABLE t ADD PRIMARY KEY (id)",
        " PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO"
            + " (900); CREATE TABLE high PARTITION OF t DEFAULT"
      })
  void changesBetweenSplitsAreNotSeen(String definition) {
    createTable(definition);
    List<String> before = sourceRows();

    runWithSecondSplitAfter(
            "UPDATE t SET v = 'b'",
            "UPDATE t SET id = -id WHERE id > 2900",
            "DELETE FROM t WHERE id % 3 = 0",
            "VACUUM t")
        .quietly();

    assertCopied(before);
  }

  /**
   * Each transaction moves a row and an amount, so only a single instant has all ids and the total.
   */
  @ParameterizedTest
  @ValueSource(strings = {"", "PRIMARY KEY"})
  void aReadAmongBusyWritersIsOneInstant(String key) {
    source.execute(
        "DROP TABLE t",
        "CREATE TABLE t (id int " + key + ", amount int)",
        "INSERT INTO t SELECT i, 100 FROM generate_series(1, 3000) i",
        "ANALYZE t");
    AtomicBoolean isDone = new AtomicBoolean();
    Semaphore transfers = new Semaphore(0);
    List<Thread> writers =
        IntStream.range(0, 2)
            .mapToObj(parity -> new Thread(() -> transfer(parity, isDone, transfers)))
            .toList();
    writers.forEach(Thread::start);
    FaultInjector betweenSplits = new FaultInjector();
    for (int split = 1; split <= 4; split++) {
      betweenSplits.before(
          "read src",
          split,
          () -> transfers.acquireUninterruptibly(transfers.availablePermits() + 50));
    }

    Result result = tidemark(betweenSplits, "run");
    isDone.set(true);

    result.succeeds().quietly();
    assertThat(betweenSplits.allFired(), is(true));
    assertThat(
        target.value("SELECT count(*), count(DISTINCT id), sum(amount) FROM copy"),
        is("3000|3000|300000"));
  }

  private void transfer(int parity, AtomicBoolean isDone, Semaphore transfers) {
    Random random = new Random(parity);
    try (Sql.Held writer = source.hold()) {
      while (!isDone.get()) {
        int from = 1 + parity + 2 * random.nextInt(700);
        writer.execute(
            "UPDATE t SET amount = amount + CASE id WHEN %1$d THEN -7 ELSE 7 END WHERE id IN (%1$d, %1$d + 1500)"
                .formatted(from));
        transfers.release();
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''| VACUUM FULL t",
        "; ALTER TABLE t ADD PRIMARY KEY (id)| ALTER TABLE t ALTER v TYPE varchar(9)",
        "; ALTER TABLE t ADD PRIMARY KEY (id)| CREATE TABLE u AS TABLE t; DROP TABLE t; ALTER TABLE"
            + " u RENAME TO t",
        "PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF t DEFAULT| VACUUM FULL part",
        "PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF t DEFAULT| ALTER TABLE t DETACH"
            + " PARTITION part"
      })
  void aRewriteBetweenSplitsStartsTheReadAgain(String definition, String rewrite) {
    createTable(definition);
    // The gaps make a rewrite move the later rows to earlier pages.
    source.execute("DELETE FROM t WHERE id % 2 = 0");

    runWithSecondSplitAfter(rewrite).warns("TM513", "was rewritten between two of its splits");

    assertCopied(sourceRows());
    assertNoLeftovers();
  }

  @Test
  void aSnapshotThatIsLostTwiceIsDoneWithout() {
    fill(3000, "'2024-01-01'");
    Runnable endHolder =
        () ->
            source.execute(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname ="
                    + " current_database() AND query LIKE '%pg_export_snapshot()'");

    tidemark(
            new FaultInjector()
                .after("exportSnapshot", 1, endHolder)
                .after("exportSnapshot", 2, endHolder),
            "run")
        .succeeds()
        .warns("TM513", "no longer has the snapshot", "TM536", "without a shared snapshot");

    assertCopied(sourceRows());
  }

  @Test
  void identicalRowsAtTheWatermarkArriveOnceFromDifferentSplits() {
    read("partitions: 4, sync: {mode: incremental, cursor: ts}");
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', duplicates: 'accept') }} " + ALL);
    createTable("");
    source.execute("INSERT INTO t " + ROWS);

    runWithSecondSplitAfter("INSERT INTO t VALUES (1, 'a', '2024-01-01')").prints("6,000 read");
    run().prints(" 1 read");

    assertCopied(sourceRows());
  }

  @Test
  void aUserWithAGrantOnSomeColumnsReadsAKeyedTableInOneSnapshot() {
    fill(3000, "'2024-01-01'");
    String role = "reader_" + sourceDb.name();
    source.execute(
        "CREATE ROLE " + role + " LOGIN PASSWORD '" + PostgresServer.PASSWORD + "'",
        "GRANT SELECT (id, v, ts) ON t TO " + role);
    edit(
        "connections.yml",
        sourceDb.name() + ", user: postgres",
        sourceDb.name() + ", user: " + role);
    List<String> before = sourceRows();

    runWithSecondSplitAfter("UPDATE t SET v = 'b'");

    assertCopied(before);
  }
}
