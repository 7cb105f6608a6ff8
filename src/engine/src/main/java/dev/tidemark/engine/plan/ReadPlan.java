package dev.tidemark.engine.plan;

import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.log.ChangeEvent;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job reads from one entity.
 *
 * @param increment null for a full read
 * @param estimatedRows used only to show progress
 * @param visibility what the database user could see at planning time; null if not checked
 * @param snapshot the name of the snapshot that all splits read in, if they share one
 */
public record ReadPlan(
    FlowInput input,
    SourceProjection projection,
    @Nullable Increment increment,
    long estimatedRows,
    @Nullable SourceVisibility visibility,
    @Nullable String snapshot)
    implements Serializable {
  public ReadPlan(
      FlowInput input,
      SourceProjection projection,
      @Nullable Increment increment,
      long estimatedRows) {
    this(input, projection, increment, estimatedRows, null, null);
  }

  ReadPlan withIncrement(Increment other) {
    return new ReadPlan(input, projection, other, estimatedRows, visibility, snapshot);
  }

  ReadPlan inSnapshot(String shared) {
    return new ReadPlan(input, projection, increment, estimatedRows, visibility, shared);
  }

  public EntityKey entity() {
    return input.key();
  }

  public int slices() {
    return increment == null ? 1 : increment.sliceCount();
  }

  /** What to ask the source for. */
  public ScanRequest scan(int slice) {
    return new ScanRequest(
            projection.scanned(),
            increment == null || !projection.pushesDown() ? null : increment.range(slice))
        .inSnapshot(snapshot);
  }

  /** The columns of the batches that are read. */
  public Schema delivered() {
    return increment instanceof ChangeIncrement
        ? ChangeEvent.withSpoolColumns(projection.delivered())
        : projection.delivered();
  }

  /** This entity's part of the job's report, after {@code committed} slices are committed. */
  public JobReport.Read report(long rows, int committed, List<CountedWarning> warnings) {
    boolean caughtUp = committed >= slices() && (increment == null || increment.caughtUp());
    CursorValue start =
        increment instanceof CursorIncrement cursor ? cursor.slices().get(0).top() : null;
    return new JobReport.Read(
        rows, start, increment == null ? null : increment.goal(), caughtUp, warnings);
  }
}
