package dev.tidemark.bench;

import static java.util.stream.Collectors.joining;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * The peer for the change log: Debezium's embedded engine, with a consumer that upserts each batch
 * of orders in one statement. It keeps no offsets, and exits after a given number of changes.
 *
 * <p>The arguments are the source database, the target database and that number. The server is
 * named by libpq's environment variables.
 */
public final class DebeziumPeer {
  private static final int BATCH_ROWS = 16_384;
  private static final List<String> COLUMNS =
      List.of(
          "order_id",
          "customer_id",
          "amount",
          "discount",
          "status",
          "email",
          "note",
          "paid",
          "order_date",
          "updated_at");
  private static final List<String> TYPES =
      List.of("int8", "int4", "numeric", "float8", "text", "text", "text", "bool", "int4", "text");

  /** Debezium gives a date as a number of days, and a time as text. */
  private static final String UPSERT =
      """
      INSERT INTO orders
      SELECT a, b, c, d, e, f, g, h, DATE '1970-01-01' + i, j::timestamptz
      FROM unnest(?, ?, ?, ?, ?, ?, ?, ?, ?, ?) AS batch(a, b, c, d, e, f, g, h, i, j)
      ON CONFLICT (order_id) DO UPDATE SET
      """
          + COLUMNS.stream()
              .skip(1)
              .map(name -> name + " = excluded." + name)
              .collect(joining(", "));

  private final Connection target;
  private long remaining;

  private DebeziumPeer(Connection target, long changes) {
    this.target = target;
    remaining = changes;
  }

  public static void main(String[] arguments) throws SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + System.getenv("PGPORT") + "/" + arguments[1];
    Connection target =
        DriverManager.getConnection(url, System.getenv("PGUSER"), System.getenv("PGPASSWORD"));
    DebeziumPeer peer = new DebeziumPeer(target, Long.parseLong(arguments[2]));
    DebeziumEngine.create(Connect.class)
        .using(settings(arguments[0]))
        .notifying(peer::write)
        .build()
        .run();
    System.err.println("the engine stopped early");
    System.exit(1);
  }

  private static Properties settings(String database) {
    Properties settings = new Properties();
    settings.put("name", "peer");
    settings.put("topic.prefix", "peer");
    settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
    settings.put("database.hostname", "127.0.0.1");
    settings.put("database.port", System.getenv("PGPORT"));
    settings.put("database.user", System.getenv("PGUSER"));
    settings.put("database.password", System.getenv("PGPASSWORD"));
    settings.put("database.dbname", database);
    settings.put("plugin.name", "pgoutput");
    settings.put("slot.name", "debezium");
    settings.put("publication.name", "tidemark_src");
    settings.put("publication.autocreate.mode", "disabled");
    settings.put("snapshot.mode", "no_data");
    settings.put("max.batch.size", Integer.toString(BATCH_ROWS));
    settings.put("max.queue.size", Integer.toString(4 * BATCH_ROWS));
    settings.put("poll.interval.ms", "50");
    return settings;
  }

  private void write(
      List<ChangeEvent<SourceRecord, SourceRecord>> batch,
      DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    List<Struct> rows =
        batch.stream()
            .map(ChangeEvent::value)
            .filter(record -> record.topic().equals("peer.public.orders"))
            .map(record -> ((Struct) record.value()).getStruct("after"))
            .toList();
    try (PreparedStatement upsert = target.prepareStatement(UPSERT)) {
      for (int i = 0; i < COLUMNS.size(); i++) {
        String column = COLUMNS.get(i);
        Object[] values = rows.stream().map(row -> row.get(column)).toArray();
        upsert.setArray(i + 1, target.createArrayOf(TYPES.get(i), values));
      }
      remaining -= upsert.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    committer.markBatchFinished();
    if (remaining == 0) {
      Runtime.getRuntime().halt(0);
    }
  }
}
