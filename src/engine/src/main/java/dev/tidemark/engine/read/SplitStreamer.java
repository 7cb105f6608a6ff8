package dev.tidemark.engine.read;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split for a user's own Beam pipeline, and passes its new rows on. Rows that were passed
 * on cannot be taken back, so a failure after the first row is thrown. The runner then discards
 * those rows, and may read the split again.
 */
public final class SplitStreamer implements NewRowReader.Receiver {
  /** Carries a failure past the code that would retry it. */
  private static final class Unrepeatable extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final RuntimeException failure;

    Unrepeatable(RuntimeException failure) {
      super(failure);
      this.failure = failure;
    }
  }

  private final Job job;
  private final JobPlan plan;
  private final JobPlan.Split split;
  private final ReadPlan read;
  private final Consumer<Batch> rows;
  private boolean hasPassedRows;

  public SplitStreamer(Job job, JobPlan plan, JobPlan.Split split, Consumer<Batch> rows) {
    this.job = job;
    this.plan = plan;
    this.split = split;
    this.rows = rows;
    read = plan.readPlan(split.entity());
  }

  public StagedSplit read(ProgressListener listener) {
    job.environment().requireMounts();
    try {
      return Retries.get(listener, FailureContext.of(read.input().read()), this::attempt);
    } catch (Unrepeatable e) {
      throw e.failure;
    }
  }

  private StagedSplit attempt() {
    while (true) {
      try (Source source = job.backends().source(read.input().read())) {
        NewRowReader.Result result =
            new NewRowReader(read, split, false, this).read(source, () -> {});
        return StagedSplit.ofRead(plan, split, result, Map.of(), Map.of());
      } catch (SourceFolder.FileChanged e) {
        if (hasPassedRows) {
          throw new Unrepeatable(ExternalResults.fileChanged(split.entity()).because(e));
        }
      } catch (RuntimeException e) {
        throw hasPassedRows ? new Unrepeatable(e) : e;
      }
    }
  }

  @Override
  public void accept(List<Batch> bySinkGroup, @Nullable String file, long rowsSoFar) {
    Batch batch = bySinkGroup.get(0);
    if (batch.rows() > 0) {
      hasPassedRows = true;
      rows.accept(batch.pick(read.projection().available()));
    }
  }

  @Override
  public void finish() {
    // Each batch was passed on at once.
  }
}
