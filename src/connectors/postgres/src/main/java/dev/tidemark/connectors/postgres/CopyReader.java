package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Streams a query by binary COPY, in which the server sends one message for each row. */
final class CopyReader implements BatchReader {
  private static final int HEADER_BYTES = 19;

  private final JdbcSession session;
  private final String query;
  private final CopyMessages copy;
  private final Batch batch;
  private final CopyDecoder[] decoders;
  private int skip = HEADER_BYTES;
  private boolean ended;

  CopyReader(JdbcSession session, String query, Schema schema) {
    this.session = session;
    this.query = query;
    batch = new Batch(schema);
    decoders =
        IntStream.range(0, schema.size())
            .mapToObj(i -> new CopyDecoder(batch.vector(i)))
            .toArray(CopyDecoder[]::new);
    String sql = "COPY (" + query + ") TO STDOUT (FORMAT binary)";
    copy = session.call(open -> new CopyMessages(open, sql));
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      long bytes = 0;
      for (int rows = 0; !ended && rows < Batch.MAX_ROWS && bytes < Batch.MAX_BYTES; rows++) {
        if (copy.next()) {
          bytes += copy.end() - copy.start();
          decode(copy.bytes(), copy.start(), copy.end());
        } else {
          ended = true;
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    } catch (OutOfMemoryError e) {
      session.abort();
      throw explain(e);
    }
    if (ended) {
      session.commit();
    }
    return batch.rows() == 0 ? null : batch;
  }

  /** The driver reads a whole row at once, so the server is asked which value is too large. */
  private TidemarkException explain(OutOfMemoryError cause) {
    Schema schema = batch.schema();
    StringJoiner sizes = new StringJoiner(", ");
    StringJoiner names = new StringJoiner(", ");
    for (int i = 0; i < schema.size(); i++) {
      String value = "c" + i;
      boolean isBytes = PostgresTypes.nativeName(schema.get(i)).equals("bytea");
      sizes.add("coalesce(octet_length(" + value + (isBytes ? "" : "::text") + "), 0)");
      names.add(value);
    }
    List<List<String>> found =
        session.rows(
            Strings.format(
                "SELECT place, size FROM (%s) AS result(%s), unnest(ARRAY[%s]) WITH ORDINALITY AS"
                    + " sizes(size, place) WHERE size > %s ORDER BY size DESC LIMIT 1",
                query, names, sizes, Batch.MAX_BYTES));
    if (found.isEmpty()) {
      return LargeValueErrors.outOfMemory(schema, cause);
    }
    String column = schema.get(Integer.parseInt(found.get(0).get(0)) - 1).name();
    return LargeValueErrors.refused(column, Long.parseLong(found.get(0).get(1))).because(cause);
  }

  private void decode(byte[] row, int start, int end) throws SQLException {
    int at = start + skip + Short.BYTES;
    skip = 0;
    if (CopyDecoder.int16(row, at - Short.BYTES) < 0) {
      // This is the trailer. Only the next message says whether the query succeeded.
      ended = !copy.next();
      return;
    }
    for (int column = 0; column < decoders.length; column++) {
      try {
        at = decoders[column].field(row, at);
      } catch (ValueException e) {
        throw e.in(
            batch.schema().get(column).name(),
            "declare it as varchar under 'columns', or CAST it to text in 'query', to load its"
                + " exact text");
      }
    }
    if (at != end) {
      throw new SQLException("the server sent a row of an unexpected shape");
    }
  }

  @Override
  public void close() {
    if (copy.isActive()) {
      // Draining the rest could take as long as reading it.
      session.drop();
    }
  }
}
