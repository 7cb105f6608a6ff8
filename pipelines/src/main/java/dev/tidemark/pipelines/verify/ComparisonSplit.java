package dev.tidemark.pipelines.verify;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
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

  static List<ComparisonSplit> of(Backends backends, Comparison comparison) {
    List<ComparisonSplit> units = new ArrayList<>();
    try (Source source = backends.source(comparison.input().read())) {
      source
          .split(comparison.sourceScan(), MOST, MOST)
          .ids()
          .forEach(
              split ->
                  units.add(
                      new ComparisonSplit(
                          units.size(), split, comparison.inDatabases() ? split : null)));
    }
    if (!comparison.inDatabases()) {
      try (Source target = backends.source(comparison.target())) {
        target
            .split(comparison.targetScan(), MOST, MOST)
            .ids()
            .forEach(split -> units.add(new ComparisonSplit(units.size(), null, split)));
      }
    }
    return units;
  }
}
