package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StagingArea;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Schema;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Stages one attempt at a split with one binary COPY. An unfinished COPY leaves no rows. */
final class CopyWriter implements StagingWriter {
  private static final int SEND_BYTES = 1 << 17;

  private final JdbcSession session;
  private final Schema keys;
  private final int split;
  private final long firstTag;
  private final CopyIn copy;
  private final CopyEncoder encoder;
  private long rows;

  CopyWriter(JdbcSession session, String stage, Schema schema, Schema keys, int split) {
    this.keys = keys;
    this.session = session;
    this.split = split;
    firstTag =
        StagingArea.firstTag(
            split, ThreadLocalRandom.current().nextInt(1 << StagingArea.ATTEMPT_BITS));
    encoder = new CopyEncoder(schema);
    String sql = "COPY " + stage + " FROM STDIN (FORMAT binary)";
    copy = session.call(open -> open.unwrap(PGConnection.class).getCopyAPI().copyIn(sql));
  }

  @Override
  public void write(Batch batch) {
    StagingArea.requireRoom(rows + batch.rows());
    for (String key : keys.names()) {
      if (batch.vector(batch.schema().indexOf(key)).nullCount() > 0) {
        throw SinkLoad.nullKey(key);
      }
    }
    try {
      for (int row = 0; row < batch.rows(); row++) {
        encoder.row(batch, row, firstTag + rows++);
        if (encoder.buffer().position() >= SEND_BYTES) {
          send();
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  @Override
  public StagingReceipt finish() {
    try {
      encoder.end();
      send();
      copy.endCopy();
    } catch (SQLException e) {
      throw session.explain(e);
    }
    session.commit();
    return new StagingReceipt(split, Long.toString(firstTag >> StagingArea.ROW_BITS), rows, 0);
  }

  private void send() throws SQLException {
    copy.writeToCopy(encoder.buffer().array(), 0, encoder.buffer().position());
    encoder.buffer().clear();
  }

  @Override
  public void close() {
    if (copy.isActive()) {
      session.drop();
    }
  }
}
