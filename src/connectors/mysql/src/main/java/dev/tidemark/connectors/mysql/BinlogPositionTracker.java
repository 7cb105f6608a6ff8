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
 * Keeps the position of each event of a binlog, up to an end. On the way it checks that each stored
 * position is a position of this very binlog, since a server that was reset or restored writes
 * other events at the same places.
 */
final class BinlogPositionTracker implements BinlogStream.Listener {
  /** Ends the message about a stored position that does not belong to the server's binlog. */
  static final String CAUSES =
      ": it was reset, the server was restored from a copy, or this is another server";

  static final int QUERY = 2;
  private static final int ROTATE = 4;
  private static final int FORMAT = 15;
  private static final int CHECKSUM_BYTES = 4;
  private static final long WRAP = 1L << Integer.SIZE;
  private static final int EVENTS_BETWEEN_SIGNS = 256;

  /** Takes the events that are not about the binlog's own files. */
  interface EventHandler {
    void take(BinlogEvent event);

    /** A new file has begun, so a transaction that is open will never commit. */
    default void startFile() {}

    default boolean isInTransaction() {
      return false;
    }
  }

  /** A table's stored position, and what to tell if it is not of this binlog. */
  interface StoredPosition {
    CursorValue position();

    BinlogCheckpoint memory();

    boolean isLive();

    /** {@code why} completes "changes would be missed, because". */
    void stop(String why);
  }

  /** An event, with its body positioned past the header. */
  record BinlogEvent(
      int type, int flags, long seconds, ByteBuffer body, CursorValue start, EventBoundary end) {}

  /** A place between two events. {@code event} is the one before it, without its checksum. */
  record EventBoundary(FileOrigin file, long offset, @Nullable ByteBuffer event) {
    CursorValue position() {
      return LogPositions.binlog(file.number(), offset);
    }

    /** Nothing past 4 GB, since the server cannot be asked to start there. */
    @Nullable EventDigest digest() {
      return event == null || offset >= WRAP
          ? null
          : new EventDigest(event.capacity(), checksum(event, event.limit()));
    }
  }

  private final List<? extends StoredPosition> places;
  private final List<StoredPosition> unchecked = new ArrayList<>();
  private final CursorValue start;
  private final CursorValue end;
  private final Runnable alive;
  private final EventHandler handler;
  private @Nullable EventBoundary place;
  private long file;
  private long offset;
  private int trailer;
  private long events;

  /** It starts at the event before the lowest stored position, or at the end if there is none. */
  BinlogPositionTracker(
      List<? extends StoredPosition> places,
      CursorValue end,
      Runnable alive,
      EventHandler handler) {
    this.places = places;
    this.end = end;
    this.alive = alive;
    this.handler = handler;
    places.stream().filter(stored -> stored.memory().lastEvent() != null).forEach(unchecked::add);
    start =
        places.stream()
            .map(BinlogPositionTracker::startOf)
            .min(Comparator.naturalOrder())
            .orElse(end);
    file = LogPositions.fileOf(start);
    offset = LogPositions.offsetOf(start);
  }

  private static CursorValue startOf(StoredPosition stored) {
    EventDigest last = stored.memory().lastEvent();
    return LogPositions.binlog(
        LogPositions.fileOf(stored.position()),
        LogPositions.offsetOf(stored.position()) - (last == null ? 0 : last.bytes()));
  }

  CursorValue start() {
    return start;
  }

  /** Where it has come to. */
  EventBoundary place() {
    return requireNonNull(place);
  }

  @Override
  public void keepAlive() {
    alive.run();
  }

  @Override
  public boolean accept(ByteBuffer event) {
    if (events++ % EVENTS_BETWEEN_SIGNS == 0) {
      alive.run();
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
      trailer = event.get(event.limit() - CHECKSUM_BYTES - 1) == 0 ? 0 : CHECKSUM_BYTES;
      offset = Math.max(offset, next);
      place = new EventBoundary(new FileOrigin(file, seconds, server), offset, null);
      places.forEach(this::checkFile);
    } else {
      CursorValue before = LogPositions.binlog(file, offset);
      event.limit(event.limit() - trailer);
      // An offset has 32 bits, which one long transaction can outgrow. MariaDB leaves some at zero.
      if (next != 0) {
        offset += Math.floorMod(next - offset, WRAP);
        place = new EventBoundary(place().file(), offset, event);
        unchecked.removeIf(stored -> checkEvent(stored, before));
      }
      if (isWanted()) {
        handler.take(new BinlogEvent(type, flags, seconds, event, before, place()));
      }
    }
    return isWanted() && (handler.isInTransaction() || end.isAbove(place().position()));
  }

  private boolean isWanted() {
    return places.isEmpty() || places.stream().anyMatch(StoredPosition::isLive);
  }

  /** Earlier releases could store a position with the origin of a file that lies before it. */
  private void checkFile(StoredPosition stored) {
    FileOrigin known = stored.memory().file();
    FileOrigin found = place().file();
    boolean isOfEarlierFile = known.number() != LogPositions.fileOf(stored.position());
    if (found.number() == known.number()
        ? !found.equals(known)
        : isOfEarlierFile && found.server() != known.server()) {
      stopAsAnother(stored);
    }
  }

  /** Says whether the event that was just read had to be the one before a stored position. */
  private boolean checkEvent(StoredPosition stored, CursorValue before) {
    if (!before.equals(startOf(stored)) && stored.position().isAbove(place().position())) {
      return false;
    }
    if (!stored.position().equals(place().position())
        || !Objects.equals(stored.memory().lastEvent(), place().digest())) {
      stopAsAnother(stored);
    }
    return true;
  }

  private static void stopAsAnother(StoredPosition stored) {
    stored.stop("the binlog is not the one that was read" + CAUSES);
  }

  /** The first comes before anything that says whether events have checksums. */
  private void rotate(ByteBuffer event) {
    int checked = event.limit() - CHECKSUM_BYTES;
    boolean isChecked = (int) checksum(event, checked) == event.getInt(checked);
    long first = event.getLong();
    String name = BinlogBytes.text(event, event.remaining() - (isChecked ? CHECKSUM_BYTES : 0));
    long number = BinlogServerStatus.numberOf(name);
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
