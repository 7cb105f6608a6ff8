package dev.tidemark.engine.job;

import dev.tidemark.engine.log.SpooledBacklog;
import dev.tidemark.spi.problem.FileLine;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job is asked to load.
 *
 * @param slices the most slices that the job may read
 * @param fullRefresh whether to ignore stored state
 * @param reload a range to load again instead of the next slices
 * @param imported another tool's watermarks, by key, for entities that have no state record
 * @param backlogs the changes that were read from change logs, by entity key
 */
public record JobRequest(
    int slices,
    boolean fullRefresh,
    @Nullable Range reload,
    Map<String, ImportedWatermark> imported,
    Map<String, SpooledBacklog> backlogs)
    implements Serializable {
  public JobRequest withSlices(int most) {
    return new JobRequest(most, fullRefresh, reload, imported, backlogs);
  }

  /** Cursor values as the user wrote them. Both are included. */
  public record Range(String from, String to) implements Serializable {}

  /** A watermark that was imported from another tool's state file. */
  public record ImportedWatermark(String cursor, String value, FileLine place)
      implements Serializable {}
}
