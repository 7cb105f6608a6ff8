package dev.tidemark.examples.beam;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.ConnectorFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnrichOrdersTest {
  private static final String JOINED =
      "SELECT string_agg(concat_ws(' ', order_id, status, country), ',' ORDER BY version) FROM ";

  @TempDir Path folder;

  @Test
  void theWatermarkMovesOnlyAfterEverySinkHasTheJoinedRows() throws IOException, SQLException {
    Files.writeString(folder.resolve("customers.csv"), "customer_id,country\n7,NP\n8,PE\n");
    sql(
        "sqlite",
        "app.db",
        "CREATE TABLE orders (order_id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT,"
            + " version INTEGER)");
    sql("sqlite", "app.db", "INSERT INTO orders VALUES (1, 7, 'new', 1), (2, 8, 'new', 2)");
    sql(
        "sqlite",
        "report.db",
        "CREATE TABLE order_countries (order_id PRIMARY KEY, country NOT NULL)");
    run();
    assertEquals("1 new NP,2 new PE", sql("duckdb", "mart.duckdb", JOINED + "orders"));
    assertEquals(
        "1 new NP,2 new PE",
        sql("duckdb", "mart.duckdb", JOINED + "'" + folder.resolve("export") + "/*.parquet'"));

    sql("sqlite", "app.db", "UPDATE orders SET status = 'paid', version = 3 WHERE order_id = 1");
    sql("sqlite", "app.db", "INSERT INTO orders VALUES (3, 9, 'new', 4)");
    // The report refuses an order without a country.
    assertThrows(Pipeline.PipelineExecutionException.class, this::run);
    assertEquals("1 new NP,2 new PE", sql("duckdb", "mart.duckdb", JOINED + "orders"));

    Files.writeString(folder.resolve("customers.csv"), "customer_id,country\n7,NP\n9,FJ\n");
    run();
    assertEquals("2 new PE,1 paid NP,3 new FJ", sql("duckdb", "mart.duckdb", JOINED + "orders"));
    assertEquals(
        "NP,PE,FJ",
        sql(
            "sqlite",
            "report.db",
            "SELECT group_concat(country ORDER BY order_id) FROM order_countries"));
  }

  /** SQLite and DuckDB are built on the general JDBC connector. */
  @Test
  void theClassPathHasNoOtherConnector() {
    assertEquals(
        List.of("duckdb", "jdbc", "localfiles", "sqlite"),
        ServiceLoader.load(ConnectorFactory.class).stream()
            .map(connector -> connector.get().name())
            .sorted()
            .toList());
  }

  private void run() {
    assertEquals(
        PipelineResult.State.DONE,
        EnrichOrders.run(
            folder, PipelineOptionsFactory.fromArgs("--targetParallelism=2").create()));
  }

  /** Runs a statement, and returns the first value of its result, if it has one. */
  private String sql(String driver, String file, String sql) throws SQLException {
    try (Connection database =
            DriverManager.getConnection("jdbc:" + driver + ":" + folder.resolve(file));
        Statement statement = database.createStatement()) {
      if (!statement.execute(sql)) {
        return "";
      }
      ResultSet rows = statement.getResultSet();
      rows.next();
      return rows.getString(1);
    }
  }
}
