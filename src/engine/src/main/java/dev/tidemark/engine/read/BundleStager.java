package dev.tidemark.engine.read;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.concurrent.ThreadLocalRandom;

/** Stages one bundle of the rows that a user's own Beam pipeline gives to a sink. */
public final class BundleStager implements AutoCloseable {
  private final JobPlan plan;
  private final QueryPlan query;
  private final QueryOutputStager stager;

  public BundleStager(Job job, JobPlan plan, String sink, ProgressListener listener) {
    this.plan = plan;
    query =
        plan.queryPlans().stream()
            .filter(each -> each.sinkPlans().get(0).key().equals(sink))
            .findFirst()
            .orElseThrow(
                () ->
                    new TidemarkException(
                        ErrorCode.READ_FAILED,
                        sink
                            + " has rows, but cannot be committed with "
                            + job.flow().mainKey()
                            + ", which has no file yet",
                        "run the pipeline when there is a file"));
    job.environment().requireMounts();
    // A run with nothing new creates no stage in advance, so the sink's only writer creates it.
    if (plan.keepsPosition()) {
      query.sinkPlans().get(0).createStage(job.backends(), listener);
    }
    // Bundles have no numbers. A random one makes it less likely that two attempts get one tag.
    stager = new QueryOutputStager(job, ThreadLocalRandom.current().nextInt(SinkLoad.MAX_SPLITS));
  }

  public void write(Batch batch) {
    stager.write(query, batch, null);
  }

  /** The result gets its number later, from {@link ExternalResults}. */
  public StagedSplit finish() {
    return StagedSplit.ofWhole(plan, 0, stager.finish());
  }

  @Override
  public void close() {
    stager.close();
  }
}
