package dev.tidemark.connectors.postgres;

import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.core.VisibleBufferedInputStream;
import org.postgresql.util.PSQLState;

/**
 * The rows of a COPY, read where they lie in the driver's buffer. For each row the driver would
 * take a lock and fill a new array, which costs half as much as decoding the row.
 *
 * <p>The driver has no API for this. If its fields ever change, every row goes through the driver,
 * as errors and rows that are not wholly in the buffer always do.
 */
final class CopyMessages {
  /** A message begins with its type and its length. The length counts itself. */
  private static final int PREFIX_BYTES = 1 + Integer.BYTES;

  private final CopyOut copy;
  private final @Nullable VisibleBufferedInputStream buffered;
  private byte[] bytes = new byte[0];
  private int start;
  private int end;

  /** The part of the driver's buffer that this class has taken, and has not yet read. */
  private int next;

  private int limit;

  CopyMessages(Connection connection, String sql) throws SQLException {
    BaseConnection driver = connection.unwrap(BaseConnection.class);
    copy = driver.getCopyAPI().copyOut(sql);
    buffered = bufferOf(driver).orElse(null);
  }

  static Optional<VisibleBufferedInputStream> bufferOf(BaseConnection driver) {
    try {
      Object stream = field(QueryExecutorBase.class, "pgStream", driver.getQueryExecutor());
      return Optional.of((VisibleBufferedInputStream) field(PGStream.class, "pgInput", stream));
    } catch (ReflectiveOperationException | RuntimeException changed) {
      return Optional.empty();
    }
  }

  private static Object field(Class<?> type, String name, Object owner)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  /** Moves to the next message, and returns false if the COPY has ended. */
  boolean next() throws SQLException {
    if (next == limit && !takeBuffered()) {
      byte[] message = copy.readFromCopy();
      if (message == null) {
        return false;
      }
      bytes = message;
      start = 0;
      end = message.length;
      return true;
    }
    start = next + PREFIX_BYTES;
    end = next + 1 + CopyDecoder.int32(bytes, next + 1);
    next = end;
    return true;
  }

  /**
   * Takes the whole rows at the start of the driver's buffer, and returns whether there were any.
   */
  private boolean takeBuffered() throws SQLException {
    try {
      if (buffered == null || !buffered.ensureBytes(PREFIX_BYTES)) {
        return false;
      }
      byte[] buffer = buffered.getBuffer();
      int first = buffered.getIndex();
      int filled = first + buffered.available();
      int at = first;
      while (filled - at >= PREFIX_BYTES && buffer[at] == 'd') {
        int length = CopyDecoder.int32(buffer, at + 1);
        if (length <= Integer.BYTES || length >= filled - at) {
          break;
        }
        at += 1 + length;
      }
      bytes = buffer;
      next = first;
      limit = at;
      return at > first && buffered.skip(at - first) > 0;
    } catch (IOException e) {
      throw new SQLException(
          "Database connection failed when reading from copy",
          PSQLState.CONNECTION_FAILURE.getState(),
          e);
    }
  }

  /** The array that holds the message, until the next call of {@link #next}. */
  byte[] bytes() {
    return bytes;
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  boolean isActive() {
    return copy.isActive();
  }
}
