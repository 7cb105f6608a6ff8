package dev.tidemark.engine.plan;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.util.List;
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
    SourceProjection projection,
    @Nullable Increment increment,
    long estimatedRows,
    @Nullable SourceVisibility visibility)
    implements Serializable {
  public ReadPlan(
      FlowInput input,
      SourceProjection projection,
      @Nullable Increment increment,
      long estimatedRows) {
    this(input, projection, increment, estimatedRows, null);
  }

  public int slices() {
    return increment == null ? 1 : increment.sliceCount();
  }

  /** What to ask the source for. */
  public ScanRequest scan(int slice) {
    return new ScanRequest(
        projection.scanned(),
        increment == null || !projection.pushesDown() ? null : increment.range(slice));
  }

  /** The columns of its batches. */
  public Schema delivered() {
    return increment instanceof ChangeIncrement
        ? ChangeKind.withChangeColumns(projection.delivered())
        : projection.delivered();
  }

  /** This entity's part of the report, once so many slices are committed. */
  public JobReport.Read report(long rows, int committed, List<CountedWarning> remarks) {
    return increment == null
        ? new JobReport.Read(rows, null, committed > 0, remarks)
        : new JobReport.Read(
            rows, increment.goal(), increment.caughtUp() && committed >= slices(), remarks);
  }
}
