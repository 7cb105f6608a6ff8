package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/**
 * Fills a table through a prepared INSERT, with one JDBC batch and one commit for each batch of
 * rows.
 */
public final class BatchInsert implements StagingTable.Bulk {
  /**
   * Sets one parameter from a value, which may be NULL. It throws a {@link ValueException} for one
   * that would change.
   */
  public interface Binder {
    void bind(PreparedStatement statement, int parameter, Vector vector, int row)
        throws SQLException;
  }

  private final JdbcSession session;
  private final String sql;
  private final List<Binder> binders;

  /** There is one binder for each of the table's columns. */
  public BatchInsert(JdbcSession session, String table, List<Binder> binders) {
    this.session = session;
    this.binders = binders;
    sql =
        "INSERT INTO "
            + table
            + " VALUES ("
            + String.join(", ", Collections.nCopies(binders.size(), "?"))
            + ")";
  }

  @Override
  public void write(Batch batch) {
    session.transaction(
        JdbcSession.BY_DRIVER,
        () -> {
          try (PreparedStatement insert = session.connection().prepareStatement(sql)) {
            for (int row = 0; row < batch.rows(); row++) {
              bind(insert, batch, row);
              insert.addBatch();
            }
            return insert.executeBatch();
          } catch (SQLException e) {
            throw session.explain(e);
          }
        });
  }

  private void bind(PreparedStatement insert, Batch batch, int row) throws SQLException {
    for (int i = 0; i < binders.size(); i++) {
      try {
        binders.get(i).bind(insert, i + 1, batch.vector(i), row);
      } catch (ValueException e) {
        throw e.in(
            batch.schema().get(i).name(),
            "correct the value at the source, or convert it in the SQL");
      }
    }
  }

  @Override
  public void finish() {
    // Each batch is committed already.
  }

  @Override
  public void close() {
    // Each batch closes its statement.
  }
}
