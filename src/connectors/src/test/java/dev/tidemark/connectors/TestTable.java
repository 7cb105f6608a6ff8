package dev.tidemark.connectors;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The table {@code t} of an empty database, as a sink and as another program sees it. */
record TestTable(ConnectorUnderTest specs, Sql sql) {
  static final SinkLoad.Merge BY_KEY = new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

  /** The databases that can be run here. H2 stands for the {@code jdbc} connector. */
  enum Engine {
    POSTGRES,
    MYSQL,
    SQLITE,
    DUCKDB,
    H2
  }

  static TestTable in(Engine engine, Path folder) {
    return switch (engine) {
      case POSTGRES -> {
        PostgresDb db = PostgresServer.shared().newDatabase();
        yield new TestTable(new ConnectorUnderTest(folder, db.settings()), db.sql());
      }
      case MYSQL -> {
        assumeTrue(MariaDbServer.isAvailable());
        MariaDb db = MariaDbServer.shared().newDatabase();
        yield new TestTable(new ConnectorUnderTest(folder, db.settings()), db.sql());
      }
      case SQLITE ->
          new TestTable(
              new ConnectorUnderTest(folder, "connector: sqlite, path: t.db"),
              Sql.sqlite(folder.resolve("t.db")));
      case DUCKDB ->
          new TestTable(
              new ConnectorUnderTest(folder, "connector: duckdb, path: t.duckdb"),
              Sql.duckdb(folder.resolve("t.duckdb")));
      case H2 -> {
        String url =
            "jdbc:h2:mem:" + folder.getFileName() + ";DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE";
        yield new TestTable(
            new ConnectorUnderTest(folder, "connector: jdbc, url: '" + url + "'"),
            new Sql(url, "SET TIME ZONE 'UTC'"));
      }
    };
  }

  /** Columns named c0, c1 and so on. The type {@code bignum} is a number of any precision. */
  static Schema columns(String... types) {
    return SampleBatches.schema(List.of(types));
  }

  static SinkLoad.Tracking tracking(OnDelete onDelete, boolean history, boolean sweeps) {
    return new SinkLoad.Tracking(onDelete, history, sweeps, 1_000_000, false);
  }

  RowCounts merge(Schema columns, String... rows) {
    return publish(columns, BY_KEY, false, null, rows);
  }

  RowCounts append(Schema columns, String... rows) {
    return publish(columns, null, false, null, rows);
  }

  /** Applies a log's changes. Each is + or -, and then a row. Every change has a later time. */
  RowCounts follow(Schema columns, OnDelete onDelete, boolean history, String... changes) {
    long minute = ledger().epoch();
    String[] rows =
        IntStream.range(0, changes.length)
            .mapToObj(
                i ->
                    String.format(
                        Locale.ROOT,
                        "%s|%d|2024-01-01 00:%02d:%02d+00|NULL",
                        changes[i].substring(1),
                        "+-".indexOf(changes[i].charAt(0)),
                        minute,
                        i))
            .toArray(String[]::new);
    return publish(
        ChangeKind.withChangeColumns(columns),
        BY_KEY,
        false,
        tracking(onDelete, history, false),
        rows);
  }

  RowCounts publish(
      Schema columns,
      SinkLoad.Merge merge,
      boolean empties,
      SinkLoad.Tracking tracking,
      String... rows) {
    try (Sink sink = specs.sink("")) {
      long epoch = sink.ledger().epoch();
      String commit =
          ConnectorUnderTest.load(100 + (int) epoch, epoch, columns, merge, empties).commit();
      SinkLoad load = new SinkLoad(commit, epoch, columns, merge, empties, null, tracking);
      sink.removeStaging();
      sink.check(load);
      sink.prepare(load);
      List<StagingReceipt> receipts =
          rows.length == 0
              ? List.of()
              : List.of(ConnectorUnderTest.stage(sink, load, 0, SampleBatches.of(columns, rows)));
      return sink.publish(load, receipts, "{\"src.t\":\"a\\\\b\"}");
    }
  }

  SinkLedger ledger() {
    try (Sink sink = specs.sink("")) {
      return sink.ledger();
    }
  }

  /** Some columns of every row, sorted as text. */
  List<String> rows(String columns) {
    return sql.rows("SELECT " + columns + " FROM t").stream().sorted().toList();
  }

  static String refusal(Runnable work) {
    return assertThrows(TidemarkException.class, work::run).getMessage();
  }
}
