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
 * One piece of a comparison: the same range of keys on both sides, or a split of one side.
 *
 * @param source the source's split; null if this piece does not read the source
 */
record ComparisonSplit(int number, @Nullable String source, @Nullable String target)
    implements Serializable {
  /** Many small splits, so that a repair reads few rows besides those that it repairs. */
  private static final int MAX_SPLITS = 256;

  /**
   * The result of one split.
   *
   * @param narrowed the same split, limited to the rows whose checksums differed
   * @param equalRows how many rows the databases themselves found equal
   * @param file the checksums of the other rows, if there are any
   */
  record Result(
      ComparisonSplit narrowed,
      long equalRows,
      @Nullable StagingReceipt file,
      @Nullable JobFailure failure)
      implements Serializable {}

  static List<ComparisonSplit> of(Backends backends, Comparison comparison) {
    List<ComparisonSplit> splits = new ArrayList<>();
    try (Source source = backends.source(comparison.input().read())) {
      for (String id : source.split(comparison.sourceScan(), MAX_SPLITS, MAX_SPLITS).ids()) {
        splits.add(new ComparisonSplit(splits.size(), id, comparison.inDatabases() ? id : null));
      }
    }
    if (!comparison.inDatabases()) {
      try (Source target = backends.source(comparison.target())) {
        for (String id : target.split(comparison.targetScan(), MAX_SPLITS, MAX_SPLITS).ids()) {
          splits.add(new ComparisonSplit(splits.size(), null, id));
        }
      }
    }
    return splits;
  }
}
