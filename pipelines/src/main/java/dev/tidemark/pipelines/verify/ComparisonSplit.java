package dev.tidemark.pipelines.verify;

import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.JobFailure;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one step compares: a range of keys on both sides, or a split of one side.
 *
 * @param source that side's split; null if it is not read
 */
record ComparisonSplit(int number, @Nullable String source, @Nullable String target)
    implements Serializable {
  /** Small enough that a repair reads little besides what it mends. */
  private static final int MOST = 256;

  /**
   * What came of one.
   *
   * @param narrowed the same unit with only the rows whose sums differed
   * @param equalRows how many the databases found equal by themselves
   * @param file the sums of the other rows, if there are any
   */
  record Result(
      ComparisonSplit narrowed,
      long equalRows,
      @Nullable StagingReceipt file,
      @Nullable JobFailure failure)
      implements Serializable {}

  static List<ComparisonSplit> of(Backends backends, Comparison pair) {
    List<ComparisonSplit> units = new ArrayList<>();
    try (Source source = backends.source(pair.input().read())) {
      source
          .divide(pair.sourceScan(), MOST, MOST)
          .splits()
          .forEach(
              split ->
                  units.add(
                      new ComparisonSplit(units.size(), split, pair.inDatabases() ? split : null)));
    }
    if (!pair.inDatabases()) {
      try (Source target = backends.source(pair.target())) {
        target
            .divide(pair.targetScan(), MOST, MOST)
            .splits()
            .forEach(split -> units.add(new ComparisonSplit(units.size(), null, split)));
      }
    }
    return units;
  }
}
