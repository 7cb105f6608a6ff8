package dev.tidemark.pipelines.plan;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.connector.Scan;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.pipelines.flow.Input;
import dev.tidemark.pipelines.job.Report;
import dev.tidemark.pipelines.slice.Slicing;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a job reads of one entity.
 *
 * @param slicing null for a full read
 * @param estimatedRows for progress only
 */
public record Reading(Input input, Layout layout, @Nullable Slicing slicing, long estimatedRows)
    implements Serializable {
  public int slices() {
    return slicing == null ? 1 : slicing.slices().size();
  }

  /** What to ask the source for. */
  public Scan scan(int slice) {
    return new Scan(
        layout.scanned(),
        slicing == null || !layout.pushesDown() ? null : slicing.slices().get(slice).range());
  }

  /** Streams a split in the declared types, and returns what its reader had to say. */
  public List<Remark> read(Source source, int slice, String where, Consumer<Batch> consumer) {
    try (BatchReader reader = source.read(scan(slice), where)) {
      reader.forEach(Layout.converting(layout.delivered(), consumer));
      return List.copyOf(reader.remarks());
    }
  }

  /** This entity's part of the report, once so many slices are committed. */
  public Report.Read report(long rows, int committed, List<Remark> remarks) {
    return slicing == null
        ? new Report.Read(rows, null, committed > 0, remarks)
        : new Report.Read(
            rows, slicing.goal(), slicing.caughtUp() && committed >= slices(), remarks);
  }
}
