package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StagingTable;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.InputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;

/**
 * Fills a stage with {@code LOAD DATA LOCAL}. That statement only warns of a value that it changes
 * or a row that it skips. So a batch with any warning is rolled back and written with INSERTs,
 * which refuse such a value and name it.
 */
final class LoadDataWriter implements StagingTable.Bulk {
  /** The text of a larger batch would double the memory that its wide rows take. */
  private static final long MAX_BATCH_BYTES = 2L * Batch.MAX_BYTES;

  private final JdbcSession session;
  private final String stage;
  private final StagingTable.Bulk inserts;
  private final long packetBytes;
  private final LoadDataEncoder encoder = new LoadDataEncoder();

  /** Set after the first error, since a proxy in front of the server may forbid the statement. */
  private boolean hasFailed;

  LoadDataWriter(JdbcSession session, String stage, StagingTable.Bulk inserts, long packetBytes) {
    this.session = session;
    this.stage = stage;
    this.inserts = inserts;
    this.packetBytes = packetBytes;
  }

  @Override
  public void write(Batch batch) {
    Optional<InputStream> text =
        hasFailed || batch.bytes() > MAX_BATCH_BYTES
            ? Optional.empty()
            : encoder.encode(batch, packetBytes);
    if (text.isEmpty() || !load(text.get(), batch.rows())) {
      inserts.write(batch);
    }
  }

  /** Returns false if nothing was written. */
  private boolean load(InputStream text, int rows) {
    session.execute("START TRANSACTION");
    boolean isExact;
    try (Statement statement = session.connection().createStatement()) {
      statement.unwrap(org.mariadb.jdbc.Statement.class).setLocalInfileInputStream(text);
      // The driver sends the stream, whatever the name of the file.
      String sql = "LOAD DATA LOCAL INFILE '' INTO TABLE " + stage + " " + LoadDataEncoder.FORMAT;
      // The list of warnings is empty if max_error_count is 0, but their count is still right.
      isExact = statement.executeUpdate(sql) == rows && warningCount(statement) == 0;
    } catch (SQLException e) {
      TidemarkException failure = session.explain(e);
      if (failure.problem().code() == ErrorCode.UNAVAILABLE) {
        throw failure;
      }
      hasFailed = true;
      session.drop();
      return false;
    }
    session.execute(isExact ? "COMMIT" : "ROLLBACK");
    return isExact;
  }

  private static long warningCount(Statement statement) throws SQLException {
    try (ResultSet count = statement.executeQuery("SELECT @@warning_count")) {
      count.next();
      return count.getLong(1);
    }
  }
}
