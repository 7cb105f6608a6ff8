package dev.tidemark.pipelines.read;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.QueryPlan;
import dev.tidemark.pipelines.plan.ReadPlan;
import dev.tidemark.pipelines.slice.CursorIncrement;
import dev.tidemark.pipelines.slice.FingerprintBudget;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.pipelines.slice.SplitCursorStats;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One read of one split, through its lanes and SQL into the sinks' staging. */
final class SplitAttempt implements AutoCloseable {
  private final JobPlan plan;
  private final JobPlan.Split split;
  private final ReadPlan reading;
  private final ProgressListener observer;
  private final QueryOutputStager stager;
  private final Increment.RowFilter sieve;
  private final Map<Integer, SplitQueryRunner> branches = new TreeMap<>();
  private final long[] rows;

  /** Null where it matters which file a row is from. */
  private final @Nullable SmallBatchCombiner gatherer;

  /** The first two that gave rows. */
  private final Set<String> files = new HashSet<>();

  private long shown;
  private long bytes;
  private boolean finished;

  SplitAttempt(Job job, JobPlan plan, JobPlan.Split split) {
    this.plan = plan;
    this.split = split;
    reading = plan.reading(split.entity());
    observer = job.monitor().observer();
    stager = new QueryOutputStager(job, split.number());
    Increment increment = reading.increment();
    Schema schema = reading.delivered();
    sieve =
        increment == null
            ? (batch, file) -> List.of(batch)
            : increment.sieve(split.slice(), schema);
    rows = new long[increment == null ? 1 : increment.laneCount()];
    boolean byFile = rows.length > 1;
    for (int i = 0; i < plan.feeds().size(); i++) {
      QueryPlan feed = plan.feeds().get(i);
      if (feed.reads(split.entity())) {
        branches.put(i, new SplitQueryRunner(job, feed, split, stager));
        byFile |= feed.namesFiles();
      }
    }
    gatherer = byFile ? null : new SmallBatchCombiner(schema, batch -> pass(batch, null));
  }

  void accept(Batch batch, @Nullable String file) {
    if (file != null && files.size() < 2) {
      files.add(file);
    }
    if (file == null || gatherer == null) {
      pass(batch, file);
    } else {
      gatherer.add(batch);
    }
  }

  private void pass(Batch batch, @Nullable String file) {
    bytes += batch.bytes();
    List<Batch> lanes = sieve.apply(batch, file);
    Arrays.setAll(rows, lane -> rows[lane] + lanes.get(lane).rows());
    stager.from(file);
    branches.values().forEach(branch -> branch.accept(lanes));
    long most = Arrays.stream(rows).max().orElse(0);
    observer.read(split.entity().toString(), most - shown);
    shown = most;
  }

  StagedSplit finish(ReadPlan.Ending ending) {
    if (gatherer != null) {
      gatherer.flush();
    }
    Map<Integer, StagingReceipt> scratch = new HashMap<>();
    branches.forEach(
        (feed, branch) -> branch.finish().ifPresent(receipt -> scratch.put(feed, receipt)));
    StagedSplit staged =
        new StagedSplit(
            plan.id(),
            split.number(),
            split.slice(),
            Arrays.stream(rows).boxed().toList(),
            bytes,
            sighting().ofFiles(files.size() == 1 ? files.iterator().next() : null, ending.left()),
            ending.remarks(),
            stager.finish(),
            scratch,
            null);
    finished = true;
    return staged;
  }

  private SplitCursorStats sighting() {
    return reading.increment() instanceof CursorIncrement slicing
        ? FingerprintBudget.trim(slicing, split.slice(), plan.splits().size(), sieve.sighting())
        : sieve.sighting();
  }

  @Override
  public void close() {
    if (!finished) {
      observer.read(split.entity().toString(), -shown);
    }
    try (stager) {
      branches.values().forEach(SplitQueryRunner::close);
    }
  }
}
