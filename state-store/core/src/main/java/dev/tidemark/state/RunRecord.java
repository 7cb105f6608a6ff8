package dev.tidemark.state;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one run did. This record is stored.
 *
 * @param exitCode null if it has not ended, or was killed
 */
public record RunRecord(
    int format,
    String id,
    String startedAt,
    long durationMs,
    @Nullable Integer exitCode,
    List<Entity> entities) {
  public static final int FORMAT = 1;

  /**
   * What the run did to one entity.
   *
   * @param status success, failed or busy
   * @param goal the highest cursor that there was to load
   * @param lagSeconds how far the watermark was behind the clock, if it is a time
   */
  public record Entity(
      String key,
      String status,
      long rows,
      long durationMs,
      @Nullable CursorValue before,
      @Nullable CursorValue after,
      @Nullable CursorValue goal,
      boolean caughtUp,
      @Nullable Long lagSeconds,
      Map<String, RowCounts> sinks,
      List<Fault> errors) {}

  /** An error that the run reported. */
  public record Fault(String code, String message) {}

  /** One of success, failed and unfinished. */
  public String status() {
    return exitCode == null ? "unfinished" : exitCode == 0 ? "success" : "failed";
  }
}
