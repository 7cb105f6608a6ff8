package dev.tidemark.pipelines.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.parquet.ParquetFormat;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchConverter;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.QueryPlan;
import dev.tidemark.sql.BatchQueryRunner;
import dev.tidemark.sql.ChangeQueryRunner;
import dev.tidemark.sql.WholeSliceQuery;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The way from one split's rows into one feed: through its SQL, or into a file for the SQL to read
 * later.
 */
final class SplitQueryRunner implements AutoCloseable {
  private static final String FIX =
      "the SQL computes with it as decimal(38,9); give it another precision under 'columns', or"
          + " CAST it to double in the SQL";

  private final Job job;
  private final QueryPlan feed;
  private final JobPlan.Split split;
  private final QueryOutputStager stager;
  private final Schema input;
  private final BatchConverter conversion;
  private final BatchQueryRunner query;
  private final @Nullable ChangeQueryRunner changes;
  private @Nullable StagingWriter scratch;

  SplitQueryRunner(Job job, QueryPlan feed, JobPlan.Split split, QueryOutputStager stager) {
    this.job = job;
    this.feed = feed;
    this.split = split;
    this.stager = stager;
    Schema columns = requireNonNull(feed.query().inputs().get(split.entity()));
    changes = feed.changes() == null ? null : feed.changes().open();
    input = changes == null ? columns : ChangeKind.of(columns);
    conversion = new BatchConverter(input, FIX);
    query = new BatchQueryRunner(feed.query());
  }

  /** Takes the batch of its own lane. */
  void accept(List<Batch> lanes) {
    Batch lane = lanes.get(feed.lanes().getOrDefault(split.entity(), 0));
    Batch batch = changes == null ? ChangeKind.upsertsOf(lane) : lane;
    if (batch.rows() == 0) {
      return;
    }
    Batch typed = conversion.apply(batch.pick(input));
    if (changes != null) {
      changes.apply(typed, result -> stager.write(feed, result));
      return;
    }
    if (!feed.isWhole()) {
      query.apply(typed, result -> stager.write(feed, result));
      return;
    }
    if (scratch == null) {
      scratch =
          job.site()
              .scratch()
              .writer(
                  job.id(),
                  split.number(),
                  ParquetFormat.of(WholeSliceQuery.stagedAs(input), "snappy"));
    }
    scratch.write(typed);
  }

  /** The file that it wrote, if it wrote one. */
  Optional<StagingReceipt> finish() {
    return Optional.ofNullable(scratch).map(StagingWriter::finish);
  }

  @Override
  public void close() {
    query.close();
    if (changes != null) {
      changes.close();
    }
    if (scratch != null) {
      scratch.close();
    }
  }
}
