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
 * How far an entity and its sinks have been loaded.
 *
 * @param track what the position refers to; null for a full read
 * @param position the position that every sink has reached; null before the first load
 * @param sinks the state of each sink, by key
 */
public record EntityProgress(
    @Nullable Basis track, @Nullable ReadPosition position, Map<String, SinkState> sinks)
    implements Serializable {
  public static final EntityProgress NONE = new EntityProgress(null, null, Map.of());

  /**
   * What a position refers to: a cursor, the modified time of files, or a change log.
   *
   * @param zone the time zone of a text cursor, which changes the meaning of its values
   * @param origin the identity of the source, or null to accept the next source that is seen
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

    /** Whether the position is from this source. Format 1 stored only a folder's connector name. */
    public boolean isFrom(String source) {
      return origin == null
          || origin.equals(source)
          || (origin.matches("\\w+") && source.startsWith(origin + " "));
    }

    /** Whether both use the same cursor column, both use modified times, or both use a log. */
    public boolean hasSameMode(Basis other) {
      return Objects.equals(mode, other.mode) && cursor.equalsIgnoreCase(other.cursor);
    }

    public static Basis of(Cursor cursor, @Nullable String origin) {
      ZoneId zone = cursor.type() == CursorType.TEXT ? cursor.zone() : null;
      return new Basis(cursor.column(), cursor.type(), zone == null ? null : zone.getId(), origin);
    }
  }

  /**
   * What was last published to one sink.
   *
   * @param commit the last commit in the sink's ledger at that time
   * @param columns the type of each column, by name
   * @param ahead the sink's own position, if it published a commit that another sink refused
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

  /** The common position, and the positions of the sinks that are ahead of it. */
  public List<ReadPosition> positions() {
    return Stream.concat(
            Stream.ofNullable(position),
            sinks.values().stream().flatMap(sink -> Stream.ofNullable(sink.ahead())))
        .toList();
  }
}
