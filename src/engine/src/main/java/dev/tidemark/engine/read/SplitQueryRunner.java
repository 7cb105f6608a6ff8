package dev.tidemark.engine.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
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
    input = queryPlan.changes() == null ? columns : ChangeKind.withChangeColumns(columns);
    conversion = new BatchConverter(input, FIX);
    query = queryPlan.changes() == null ? queryPlan.query().open() : queryPlan.changes().open();
  }

  /** Processes the batch of this query's sink group. */
  void accept(List<Batch> groups, @Nullable String file) {
    Batch rows = groups.get(queryPlan.groups().getOrDefault(split.entity(), 0));
    Batch batch = queryPlan.changes() == null ? ChangeKind.upsertsOf(rows) : rows;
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
