package dev.tidemark.pipelines.plan;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.problem.CountedWarning;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.job.JobReport;
import dev.tidemark.pipelines.log.ChangeIncrement;
import dev.tidemark.pipelines.slice.Increment;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a job reads of one entity.
 *
 * @param increment null for a full read
 * @param estimatedRows for progress only
 * @param visibility what the user could see when the read was planned; null if that was not asked
 */
public record ReadPlan(
    FlowInput input,
    SourceProjection layout,
    @Nullable Increment increment,
    long estimatedRows,
    @Nullable SourceVisibility visibility)
    implements Serializable {
  public ReadPlan(
      FlowInput input, SourceProjection layout, @Nullable Increment increment, long estimatedRows) {
    this(input, layout, increment, estimatedRows, null);
  }

  /**
   * What a split's reader had to say at its end.
   *
   * @param left the files that it left out
   */
  public record Ending(List<CountedWarning> remarks, List<String> left) {}

  public int slices() {
    return increment == null ? 1 : increment.sliceCount();
  }

  /** What to ask the source for. */
  public ScanRequest scan(int slice) {
    return new ScanRequest(
        layout.scanned(),
        increment == null || !layout.pushesDown() ? null : increment.range(slice));
  }

  /** The columns of its batches. */
  public Schema delivered() {
    return increment instanceof ChangeIncrement
        ? ChangeKind.of(layout.delivered())
        : layout.delivered();
  }

  /** Streams a split in the declared types, each batch with the file that it is from, if any. */
  public Ending read(
      Source source, int slice, String where, BiConsumer<Batch, @Nullable String> consumer) {
    Ending ending;
    try (BatchReader reader =
        increment instanceof ChangeIncrement replay
            ? replay.read(slice, where, ChangeKind.of(layout.scanned()))
            : source.read(scan(slice), where)) {
      reader.forEach(
          SourceProjection.converting(delivered(), batch -> consumer.accept(batch, reader.file())));
      ending = new Ending(List.copyOf(reader.remarks()), List.copyOf(reader.left()));
    }
    if (visibility != null) {
      visibility.requireUnchanged(source, input.read());
    }
    return ending;
  }

  /** This entity's part of the report, once so many slices are committed. */
  public JobReport.Read report(long rows, int committed, List<CountedWarning> remarks) {
    return increment == null
        ? new JobReport.Read(rows, null, committed > 0, remarks)
        : new JobReport.Read(
            rows, increment.goal(), increment.caughtUp() && committed >= slices(), remarks);
  }
}
