package dev.tidemark.engine.job;

import dev.tidemark.engine.log.ChangeBacklog;
import dev.tidemark.spi.problem.FileLine;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job is asked to load.
 *
 * @param slices the most that it may read
 * @param fullRefresh whether to ignore stored state
 * @param reload a range to load again in place of the next slices
 * @param inherited by key, another tool's watermarks, for entities that have no record
 * @param backlogs by key, the changes that were read from a log for entities that have had their
 *     snapshot
 */
public record JobRequest(
    int slices,
    boolean fullRefresh,
    @Nullable Range reload,
    Map<String, ImportedWatermark> inherited,
    Map<String, ChangeBacklog> backlogs)
    implements Serializable {
  /** Cursor values as the user wrote them. Both are included. */
  public record Range(String from, String to) implements Serializable {}

  /** A watermark that was found in a file. */
  public record ImportedWatermark(String cursor, String value, FileLine place)
      implements Serializable {}
}
