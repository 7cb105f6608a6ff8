package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/**
 * Fills a table through a prepared INSERT, with one JDBC batch for each batch of rows.
 *
 * @param binders one for each column of the table
 */
public record BatchInsert(JdbcSession session, String table, List<Binder> binders)
    implements StagingTable.Bulk {
  /** Sets one parameter of the statement. */
  public interface Binder {
    /**
     * The value may be NULL. Throws a {@link ValueException} if the database would change the
     * value.
     */
    void bind(PreparedStatement statement, int parameter, Vector vector, int row)
        throws SQLException;
  }

  @Override
  public void write(Batch batch) {
    session.transaction(
        JdbcSession.BY_DRIVER,
        () -> insert(batch, "correct the value at the source, or convert it in the SQL"));
  }

  /** Inserts a batch in the caller's transaction. {@code fix} is the advice for a refused value. */
  public int[] insert(Batch batch, String fix) {
    String parameters = String.join(", ", Collections.nCopies(binders.size(), "?"));
    String sql = "INSERT INTO " + table + " VALUES (" + parameters + ")";
    try (PreparedStatement insert = session.connection().prepareStatement(sql)) {
      for (int row = 0; row < batch.rows(); row++) {
        for (int i = 0; i < binders.size(); i++) {
          try {
            binders.get(i).bind(insert, i + 1, batch.vector(i), row);
          } catch (ValueException e) {
            throw e.in(batch.schema().get(i).name(), fix);
          }
        }
        insert.addBatch();
      }
      return insert.executeBatch();
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }
}
