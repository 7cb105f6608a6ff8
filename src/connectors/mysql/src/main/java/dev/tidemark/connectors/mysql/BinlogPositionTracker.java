package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.mysql.BinlogCheckpoint.EventDigest;
import dev.tidemark.connectors.mysql.BinlogCheckpoint.FileOrigin;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the position of each binlog event, up to an end position. It also checks that each stored
 * position belongs to this binlog, because a server that was reset or restored writes different
 * events at the same positions.
 */
final class BinlogPositionTracker implements BinlogStream.Listener {
  /** Ends the message about a stored position that does not belong to the server's binlog. */
  static final String CAUSES =
      ": it was reset, the server was restored from a copy, or this is another server";

  static final int QUERY = 2;
  private static final int ROTATE = 4;
  private static final int FORMAT = 15;
  private static final int CHECKSUM_BYTES = 4;
  private static final long OFFSET_LIMIT = 1L << Integer.SIZE;
  private static final int EVENTS_PER_KEEP_ALIVE = 256;

  /** Handles all events except those that start or end a binlog file. */
  interface EventHandler {
    void handle(BinlogEvent event);

    /** A new file has begun, so a transaction that is open will never commit. */
    default void startFile() {}

    default boolean isInTransaction() {
      return false;
    }
  }

  /** A table's stored position, which is stopped if it does not belong to this binlog. */
  interface StoredPosition {
    CursorValue position();

    BinlogCheckpoint checkpoint();

    boolean isLive();

    /** {@code why} completes "changes would be missed, because". */
    void stop(String why);
  }

  /** An event, with its body positioned past the header. */
  record BinlogEvent(
      int type, int flags, long seconds, ByteBuffer body, CursorValue start, EventBoundary end) {}

  /** A position between two events. {@code event} is the earlier event, without its checksum. */
  record EventBoundary(FileOrigin file, long offset, @Nullable ByteBuffer event) {
    CursorValue position() {
      return LogPositions.binlog(file.number(), offset);
    }

    /** Null past 4 GB, because the server cannot be asked to start reading there. */
    @Nullable EventDigest digest() {
      return event == null || offset >= OFFSET_LIMIT
          ? null
          : new EventDigest(event.capacity(), checksum(event, event.limit()));
    }
  }

  private final List<? extends StoredPosition> storedPositions;
  private final List<StoredPosition> unchecked = new ArrayList<>();
  private final CursorValue start;
  private final CursorValue end;
  private final Runnable keepAlive;
  private final EventHandler handler;
  private @Nullable EventBoundary boundary;
  private long file;
  private long offset;
  private int checksumBytes;
  private long events;

  /** Starts at the event before the lowest stored position, or at the end if there is none. */
  BinlogPositionTracker(
      List<? extends StoredPosition> storedPositions,
      CursorValue end,
      Runnable keepAlive,
      EventHandler handler) {
    this.storedPositions = storedPositions;
    this.end = end;
    this.keepAlive = keepAlive;
    this.handler = handler;
    storedPositions.stream()
        .filter(stored -> stored.checkpoint().lastEvent() != null)
        .forEach(unchecked::add);
    start =
        storedPositions.stream()
            .map(BinlogPositionTracker::startOf)
            .min(Comparator.naturalOrder())
            .orElse(end);
    file = LogPositions.fileOf(start);
    offset = LogPositions.offsetOf(start);
  }

  private static CursorValue startOf(StoredPosition stored) {
    EventDigest last = stored.checkpoint().lastEvent();
    return LogPositions.binlog(
        LogPositions.fileOf(stored.position()),
        LogPositions.offsetOf(stored.position()) - (last == null ? 0 : last.bytes()));
  }

  CursorValue start() {
    return start;
  }

  /** The end of the last event that was read. */
  EventBoundary boundary() {
    return requireNonNull(boundary);
  }

  @Override
  public void keepAlive() {
    keepAlive.run();
  }

  @Override
  public boolean accept(ByteBuffer event) {
    if (events++ % EVENTS_PER_KEEP_ALIVE == 0) {
      keepAlive.run();
    }
    long seconds = Integer.toUnsignedLong(event.getInt());
    int type = Byte.toUnsignedInt(event.get());
    long server = Integer.toUnsignedLong(event.getInt());
    event.getInt();
    long next = Integer.toUnsignedLong(event.getInt());
    int flags = event.getShort();
    if (type == ROTATE) {
      rotate(event);
      return true;
    }
    if (type == FORMAT) {
      checksumBytes = event.get(event.limit() - CHECKSUM_BYTES - 1) == 0 ? 0 : CHECKSUM_BYTES;
      offset = Math.max(offset, next);
      boundary = new EventBoundary(new FileOrigin(file, seconds, server), offset, null);
      storedPositions.forEach(this::checkFile);
    } else {
      CursorValue before = LogPositions.binlog(file, offset);
      event.limit(event.limit() - checksumBytes);
      // An offset has 32 bits, and can wrap around in one long transaction. MariaDB writes zero as
      // the offset of some events.
      if (next != 0) {
        offset += Math.floorMod(next - offset, OFFSET_LIMIT);
        boundary = new EventBoundary(boundary().file(), offset, event);
        unchecked.removeIf(stored -> checkEvent(stored, before));
      }
      if (isWanted()) {
        handler.handle(new BinlogEvent(type, flags, seconds, event, before, boundary()));
      }
    }
    return isWanted() && (handler.isInTransaction() || end.isAbove(boundary().position()));
  }

  private boolean isWanted() {
    return storedPositions.isEmpty() || storedPositions.stream().anyMatch(StoredPosition::isLive);
  }

  /** Earlier releases could store a position together with the origin of an earlier file. */
  private void checkFile(StoredPosition stored) {
    FileOrigin known = stored.checkpoint().file();
    FileOrigin found = boundary().file();
    boolean isOfEarlierFile = known.number() != LogPositions.fileOf(stored.position());
    if (found.number() == known.number()
        ? !found.equals(known)
        : isOfEarlierFile && found.server() != known.server()) {
      stopAsDifferentBinlog(stored);
    }
  }

  /** Verifies the event before a stored position. Returns false until that event is reached. */
  private boolean checkEvent(StoredPosition stored, CursorValue before) {
    if (!before.equals(startOf(stored)) && stored.position().isAbove(boundary().position())) {
      return false;
    }
    if (!stored.position().equals(boundary().position())
        || !Objects.equals(stored.checkpoint().lastEvent(), boundary().digest())) {
      stopAsDifferentBinlog(stored);
    }
    return true;
  }

  private static void stopAsDifferentBinlog(StoredPosition stored) {
    stored.stop("the binlog is not the one that was read" + CAUSES);
  }

  /** The first ROTATE event arrives before it is known whether events have checksums. */
  private void rotate(ByteBuffer event) {
    int checked = event.limit() - CHECKSUM_BYTES;
    boolean hasChecksum = (int) checksum(event, checked) == event.getInt(checked);
    long first = event.getLong();
    String name = BinlogBytes.text(event, event.remaining() - (hasChecksum ? CHECKSUM_BYTES : 0));
    long number = BinlogServerStatus.fileNumber(name);
    if (number != file) {
      file = number;
      offset = first;
      handler.startFile();
    }
  }

  private static long checksum(ByteBuffer event, int length) {
    CRC32 checksum = new CRC32();
    checksum.update(event.slice(0, length));
    return checksum.getValue();
  }
}
