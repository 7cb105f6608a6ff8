package dev.tidemark.pipelines.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.parquet.ParquetFormat;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.Conversion;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.log.Change;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.plan.Feed;
import dev.tidemark.pipelines.plan.Plan;
import dev.tidemark.sql.BatchQuery;
import dev.tidemark.sql.ChangeRun;
import dev.tidemark.sql.WholeQuery;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The way from one split's rows into one feed: through its SQL, or into a file for the SQL to read
 * later.
 */
final class Branch implements AutoCloseable {
  private static final String FIX =
      "the SQL computes with it as decimal(38,9); give it another precision under 'columns', or"
          + " CAST it to double in the SQL";

  private final Job job;
  private final Feed feed;
  private final Plan.Split split;
  private final Stager stager;
  private final Schema input;
  private final Conversion conversion;
  private final BatchQuery query;
  private final @Nullable ChangeRun changes;
  private @Nullable StagingWriter scratch;

  Branch(Job job, Feed feed, Plan.Split split, Stager stager) {
    this.job = job;
    this.feed = feed;
    this.split = split;
    this.stager = stager;
    Schema columns = requireNonNull(feed.query().inputs().get(split.entity()));
    changes = feed.changes() == null ? null : feed.changes().open();
    input = changes == null ? columns : Change.of(columns);
    conversion = new Conversion(input, FIX);
    query = new BatchQuery(feed.query());
  }

  /** Takes the batch of its own lane. */
  void accept(List<Batch> lanes) {
    Batch lane = lanes.get(feed.lanes().getOrDefault(split.entity(), 0));
    Batch batch = changes == null ? Change.upsertsOf(lane) : lane;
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
                  job.id(), split.number(), ParquetFormat.of(WholeQuery.stagedAs(input), "snappy"));
    }
    scratch.write(typed);
  }

  /** The file that it wrote, if it wrote one. */
  Optional<Receipt> finish() {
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
