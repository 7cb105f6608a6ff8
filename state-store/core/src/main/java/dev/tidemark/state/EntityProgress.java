package dev.tidemark.state;

import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far an entity and its sinks have come.
 *
 * @param track null for a full read
 * @param position what every sink has; null before a first load
 * @param sinks by key
 */
public record EntityProgress(
    @Nullable Basis track, @Nullable ReadPosition position, Map<String, SinkState> sinks)
    implements Serializable {
  public static final EntityProgress NONE = new EntityProgress(null, null, Map.of());

  /**
   * What a position is a position in.
   *
   * @param zone of a text cursor, whose values shift with it
   * @param origin the source's, or null to accept the next one seen
   * @param mode {@link #FILES}, {@link #LOG}, or null for a cursor
   */
  public record Basis(
      String cursor,
      CursorType type,
      @Nullable String zone,
      @Nullable String origin,
      @Nullable String mode)
      implements Serializable {
    /** The watermark is the highest modified time of the files that were loaded. */
    public static final String FILES = "files";

    /** The watermark is a position in a change log. */
    public static final String LOG = "log";

    public Basis(String cursor, CursorType type, @Nullable String zone, @Nullable String origin) {
      this(cursor, type, zone, origin, null);
    }

    public static Basis ofFiles(Cursor modified, String origin) {
      return new Basis(modified.column(), modified.type(), null, origin, FILES);
    }

    public static Basis ofLog(CursorType type, String origin) {
      return new Basis(LOG, type, null, origin, LOG);
    }

    public boolean isLog() {
      return LOG.equals(mode);
    }

    /**
     * Whether this is a position in that source. Format 1 gave a folder only the name of its
     * connector.
     */
    public boolean isFrom(String source) {
      return origin == null
          || origin.equals(source)
          || (origin.matches("\\w+") && source.startsWith(origin + " "));
    }

    /** Whether both go by the same column, by modified time, or by a log. */
    public boolean hasSameMode(Basis other) {
      return Objects.equals(mode, other.mode) && cursor.equalsIgnoreCase(other.cursor);
    }

    public static Basis of(Cursor cursor, @Nullable String origin) {
      ZoneId zone = cursor.type() == CursorType.TEXT ? cursor.zone() : null;
      return new Basis(cursor.column(), cursor.type(), zone == null ? null : zone.getId(), origin);
    }
  }

  /**
   * What one sink was last given.
   *
   * @param commit the last commit in its ledger, as of that time
   * @param columns their names and types
   * @param ahead its own position, if it published a commit that another sink refused
   */
  public record SinkState(
      @Nullable String commit,
      long epoch,
      Map<String, String> columns,
      @Nullable ReadPosition ahead)
      implements Serializable {
    public SinkState at(@Nullable ReadPosition position) {
      return new SinkState(commit, epoch, columns, position);
    }
  }

  public @Nullable ReadPosition positionOf(String sink) {
    SinkState state = sinks.get(sink);
    return state == null || state.ahead() == null ? position : state.ahead();
  }

  public @Nullable CursorValue watermark() {
    return position == null ? null : position.watermark();
  }

  /** Its own position and those of the sinks that are ahead. */
  public List<ReadPosition> positions() {
    return Stream.concat(
            Stream.ofNullable(position),
            sinks.values().stream().flatMap(sink -> Stream.ofNullable(sink.ahead())))
        .toList();
  }
}
