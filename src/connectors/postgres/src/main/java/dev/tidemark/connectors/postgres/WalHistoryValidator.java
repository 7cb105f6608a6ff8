package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;

/**
 * Checks that a server still has the history that was read. A restored copy has the same
 * identifier, tables and slot as the original, but reuses log positions for different changes. So
 * each position is stored with a checksum of the last log bytes before it. Those bytes include
 * timestamps and checksums, so they differ between histories. A restart, a crash and a standby all
 * preserve them, and the slot retains their file.
 */
final class WalHistoryValidator implements AutoCloseable {
  private static final int SAMPLE_BYTES = 8192;

  private final JdbcSession replication;
  private final long segmentBytes;
  private final long timeline;
  private final Map<WalChecksum, WalChecksum> known = new HashMap<>();

  /** Takes ownership of the replication session. */
  WalHistoryValidator(JdbcSession ordinary, JdbcSession replication) {
    this.replication = replication;
    segmentBytes =
        ordinary.number("SELECT setting FROM pg_settings WHERE name = 'wal_segment_size'");
    try {
      timeline = Long.parseLong(replication.rows("IDENTIFY_SYSTEM").get(0).get(1));
    } catch (TidemarkException e) {
      replication.drop();
      throw e;
    }
  }

  /** The checksum for a position that is on disk. */
  WalChecksum at(CursorValue position) {
    long to = position.number().longValue();
    long inSegment = to % segmentBytes;
    // A segment that was switched early ends in zeros, which any other history could end in too.
    long length = inSegment == 0 ? segmentBytes : Math.min(inSegment, SAMPLE_BYTES);
    return read(timeline, to - length, to);
  }

  /** Returns an error if a checkpoint belongs to another history. {@code head} is the log's end. */
  Optional<Problem> gap(ReadSpec table, @Nullable WalChecksum stored, CursorValue head) {
    if (stored == null || (stored.to() <= head.number().longValue() && isInHistory(stored))) {
      return Optional.empty();
    }
    return Optional.of(
        ChangeLog.gap(
            table,
            "the server's log up to "
                + LogPositions.lsn(stored.to())
                + " is not the log that was read: the server was restored from a copy, or a standby"
                + " that was behind took over"));
  }

  private boolean isInHistory(WalChecksum stored) {
    if (stored.timeline() > timeline
        || (stored.timeline() < timeline && endOfTimeline(stored.timeline()) < stored.to())) {
      return false;
    }
    String now =
        stored.digest() == null
            ? null
            : read(stored.timeline(), stored.from(), stored.to()).digest();
    return now == null || now.equals(stored.digest());
  }

  /** Each line of a history names a timeline and the position at which the server left it. */
  private long endOfTimeline(long earlier) {
    Optional<String> history =
        ifAllowed(() -> replication.rows("TIMELINE_HISTORY " + timeline).get(0).get(1));
    if (history.isEmpty()) {
      return Long.MAX_VALUE;
    }
    for (String line : history.get().lines().toList()) {
      String[] fields = line.strip().split("\\s+", 3);
      if (fields[0].equals(Long.toString(earlier))) {
        return CursorType.LSN.parse(fields[1]).number().longValue();
      }
    }
    return 0;
  }

  private WalChecksum read(long ofTimeline, long from, long to) {
    return known.computeIfAbsent(
        new WalChecksum(ofTimeline, from, to, null),
        range ->
            new WalChecksum(ofTimeline, from, to, ifAllowed(() -> digest(range)).orElse(null)));
  }

  private String digest(WalChecksum range) {
    CRC32C checksum = new CRC32C();
    try {
      CopyDual copy =
          WalStream.open(
              replication,
              "START_REPLICATION PHYSICAL "
                  + LogPositions.lsn(range.from())
                  + " TIMELINE "
                  + range.timeline());
      for (long left = range.to() - range.from(); left > 0; ) {
        byte[] message = WalStream.receive(copy);
        if (message[0] == 'w') {
          int count = (int) Math.min(left, message.length - WalStream.HEADER_BYTES);
          checksum.update(message, WalStream.HEADER_BYTES, count);
          left -= count;
        }
      }
      copy.endCopy();
    } catch (SQLException e) {
      throw replication.explain(e);
    }
    return Long.toHexString(checksum.getValue());
  }

  /** A managed service may allow only logical replication, and that must go on working. */
  private <T> Optional<T> ifAllowed(Supplier<T> command) {
    try {
      return Optional.of(command.get());
    } catch (TidemarkException e) {
      replication.abort();
      if (e.problem().code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      System.getLogger(WalHistoryValidator.class.getName())
          .log(System.Logger.Level.DEBUG, "the history of the log was not checked", e);
      return Optional.empty();
    }
  }

  /** A connection that has streamed bytes cannot stream changes afterwards, so it is not kept. */
  @Override
  public void close() {
    replication.drop();
  }
}
