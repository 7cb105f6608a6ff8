package dev.tidemark.engine.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.log.ChangeEvent;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.SinkPlan;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Schema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs one query on the rows of one split. If the query needs a whole slice, writes the rows to a
 * scratch file instead.
 */
final class SplitQueryRunner implements AutoCloseable {
  private static final String FIX =
      "the SQL computes with it as decimal(38,9); give it another precision under 'columns', or"
          + " CAST it to double in the SQL";

  private final Job job;
  private final QueryPlan queryPlan;
  private final JobPlan.Split split;
  private final QueryOutputStager stager;
  private final Schema input;
  private final BatchConverter conversion;
  private final BoundQuery.Runner query;
  private @Nullable StagingWriter scratch;

  SplitQueryRunner(Job job, QueryPlan queryPlan, JobPlan.Split split, QueryOutputStager stager) {
    this.job = job;
    this.queryPlan = queryPlan;
    this.split = split;
    this.stager = stager;
    Schema columns = requireNonNull(queryPlan.query().inputs().get(split.entity()));
    Schema ofChanges =
        queryPlan.feedsChanges()
            ? ChangeEvent.withSpoolColumns(columns)
            : ChangeKind.withChangeColumns(columns);
    input = queryPlan.changes() == null ? columns : ofChanges;
    conversion = new BatchConverter(input, FIX);
    query = queryPlan.changes() == null ? queryPlan.query().open() : queryPlan.changes().open();
  }

  /** Processes the batch of this query's sink group. */
  void accept(List<Batch> groups, @Nullable String file) {
    Batch rows = groups.get(queryPlan.groups().getOrDefault(split.entity(), 0));
    Batch batch = queryPlan.changes() == null ? ChangeKind.upsertsOf(rows) : withoutTruncates(rows);
    if (batch.rows() == 0) {
      return;
    }
    Batch typed = conversion.apply(batch.pick(input));
    if (!queryPlan.isWhole()) {
      query.apply(typed, result -> stager.write(queryPlan, result, file));
      return;
    }
    if (scratch == null) {
      scratch = job.scratch().writer(job.id(), split.number(), queryPlan.query().fileFormat(input));
    }
    scratch.write(typed);
  }

  /** A truncate has no values for the query. It starts its slice, so feeds get it first. */
  private Batch withoutTruncates(Batch changes) {
    Vector events = changes.vector(changes.schema().size() - 1);
    Batch others = changes.where(row -> !ChangeEvent.isTruncate(events, row));
    for (SinkPlan sink : queryPlan.sinkPlans()) {
      if (sink.feed() != null && others.rows() < changes.rows()) {
        Batch truncates = changes.where(row -> ChangeEvent.isTruncate(events, row));
        stager.stage(sink, sink.feed().truncates(sink.load().staged(), truncates));
      }
    }
    return others;
  }

  /**
   * Stages what a change feed needs before a new snapshot. Only a source's first split calls it.
   */
  void restartFeeds() {
    if (queryPlan.groups().getOrDefault(split.entity(), 0) == 0) {
      for (SinkPlan sink : queryPlan.sinkPlans()) {
        Optional.ofNullable(sink.feed())
            .flatMap(feed -> feed.restart(sink.load().staged()))
            .ifPresent(row -> stager.stage(sink, row));
      }
    }
  }

  /** Completes the scratch file, if one was written. */
  Optional<StagingReceipt> finish() {
    return Optional.ofNullable(scratch).map(StagingWriter::finish);
  }

  @Override
  public void close() {
    query.close();

    if (scratch != null) {
      scratch.close();
    }
  }
}
