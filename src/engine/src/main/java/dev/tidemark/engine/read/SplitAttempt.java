package dev.tidemark.engine.read;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One attempt to load one split. Connects a {@link NewRowReader} to each query and its sinks. */
final class SplitAttempt implements NewRowReader.Receiver, AutoCloseable {
  private final JobPlan plan;
  private final JobPlan.Split split;
  private final ProgressListener listener;
  private final QueryOutputStager stager;
  private final Map<Integer, SplitQueryRunner> queries = new TreeMap<>();
  private final Map<Integer, StagingReceipt> scratchFiles = new HashMap<>();
  private Map<String, StagingReceipt> receipts = Map.of();

  /** The rows reported as progress. They are subtracted again if the attempt fails. */
  private long reportedRows;

  SplitAttempt(Job job, JobPlan plan, JobPlan.Split split, ProgressListener listener) {
    this.plan = plan;
    this.split = split;
    this.listener = listener;
    stager = new QueryOutputStager(job, split.number());
    for (int i = 0; i < plan.queryPlans().size(); i++) {
      if (plan.queryPlans().get(i).reads(split.entity())) {
        queries.put(i, new SplitQueryRunner(job, plan.queryPlans().get(i), split, stager));
      }
    }
  }

  StagedSplit run(Source source, Runnable beforeBatch) {
    ReadPlan read = plan.readPlan(split.entity());
    if (split.number() == 0
        || !plan.splits().get(split.number() - 1).entity().equals(split.entity())) {
      queries.values().forEach(SplitQueryRunner::restartFeeds);
    }
    boolean needsFileNames =
        queries.keySet().stream().map(plan.queryPlans()::get).anyMatch(QueryPlan::namesFiles);
    NewRowReader.Result result =
        new NewRowReader(read, split, needsFileNames, this).read(source, beforeBatch);
    reportedRows = 0;
    return StagedSplit.ofRead(plan, split, result, receipts, scratchFiles);
  }

  @Override
  public void accept(List<Batch> bySinkGroup, @Nullable String file, long rowsSoFar) {
    queries.values().forEach(query -> query.accept(bySinkGroup, file));
    listener.rowsRead(split.entity().toString(), rowsSoFar - reportedRows);
    reportedRows = rowsSoFar;
  }

  @Override
  public void finish() {
    queries.forEach(
        (number, query) -> query.finish().ifPresent(file -> scratchFiles.put(number, file)));
    receipts = stager.finish();
  }

  @Override
  public void close() {
    if (reportedRows > 0) {
      listener.rowsRead(split.entity().toString(), -reportedRows);
    }
    try (stager) {
      queries.values().forEach(SplitQueryRunner::close);
    }
  }
}
