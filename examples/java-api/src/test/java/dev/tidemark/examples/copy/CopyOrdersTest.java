package dev.tidemark.examples.copy;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyOrdersTest {
  @TempDir Path directory;

  @Test
  void aSecondRunCopiesTheChange() throws SQLException {
    change("CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, version INTEGER)");
    change("INSERT INTO orders VALUES (1, 'new', 1), (2, 'new', 2)");
    assertEquals(List.of(), CopyOrders.run(directory).errors());
    change("UPDATE orders SET status = 'paid', version = 3 WHERE id = 1");

    assertEquals(1, CopyOrders.run(directory).sink("mart.orders").updated());

    assertEquals("1 PAID,2 NEW", copied());
  }

  private void change(String sql) throws SQLException {
    try (Connection app =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("app.db"));
        Statement statement = app.createStatement()) {
      statement.execute(sql);
    }
  }

  private String copied() throws SQLException {
    try (Connection mart =
            DriverManager.getConnection("jdbc:duckdb:" + directory.resolve("mart.duckdb"));
        Statement statement = mart.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT string_agg(id || ' ' || status ORDER BY id) FROM orders")) {
      rows.next();
      return rows.getString(1);
    }
  }
}
