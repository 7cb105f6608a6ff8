package dev.tidemark.engine.read;

import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs the queries and checks that need a whole slice, on the files that the splits wrote. */
public record WholeSliceRunner(
    Job job, JobPlan plan, SplitResults read, ProgressListener listener) {
  /** One result for each slice, up to the first that is not complete. */
  public List<StagedSplit> run() {
    List<StagedSplit> results = new ArrayList<>();
    for (int slice = 0; slice < plan.slices() && read.isRead(slice); slice++) {
      int current = slice;
      try {
        results.add(Retries.get(listener, () -> attempt(current)));
      } catch (RuntimeException e) {
        results.add(StagedSplit.failed(plan, plan.splits().size() + slice, slice, e));
        break;
      }
    }
    return results;
  }

  private StagedSplit attempt(int slice) {
    job.environment().requireMounts();
    Path work = job.scratch().workFolder();
    int threads = Math.min(job.workers(), Runtime.getRuntime().availableProcessors());
    try (QueryOutputStager stager = new QueryOutputStager(job, slice)) {
      for (int i = 0; i < plan.queryPlans().size(); i++) {
        int number = i;
        QueryPlan queryPlan = plan.queryPlans().get(i);
        if (queryPlan.isWhole() && hasNewRows(queryPlan, slice)) {
          Function<EntityKey, List<Path>> files = entity -> files(entity, slice, number, work);
          Consumer<Batch> output =
              batch -> {
                listener.requireNotCancelled();
                stager.write(queryPlan, batch, null);
              };
          queryPlan.query().runOnFiles(files, latestBy(queryPlan), threads, work, output);
        }
      }
      Map<String, StagingReceipt> receipts = stager.finish();
      check(slice, receipts, work);
      return StagedSplit.ofWhole(plan, slice, receipts);
    } finally {
      StagedFile.deleteAll(work, name -> true);
    }
  }

  /** Runs a slice's checks. {@code own} has the receipts of the whole-slice queries. */
  private void check(int slice, Map<String, StagingReceipt> own, Path work) {
    List<Problem> failures = new ArrayList<>();
    for (QueryPlan queryPlan : plan.queryPlans()) {
      if (queryPlan.isChecked() && hasNewRows(queryPlan, slice)) {
        String key = QueryOutputStager.checkedKey(queryPlan);
        List<Path> files =
            Stream.concat(
                    read.receiptsOfSlice(key, slice).stream(), Stream.ofNullable(own.get(key)))
                .map(receipt -> job.scratch().fetch(receipt, work))
                .toList();
        List<String> latestBy = queryPlan.isWhole() ? List.of() : loggedKey(queryPlan);
        failures.addAll(queryPlan.query().runChecks(files, latestBy, work));
      }
    }
    List<Problem> failed = DataCheck.errorsAmong(failures, listener);
    if (!failed.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.CHECK_FAILED,
          failed.stream().map(Problem::what).collect(joining("; ")),
          failed.get(0).place(),
          failed.get(0).fix() + "; nothing of this slice was written");
    }
  }

  /** The output columns that identify a row among a log's changes. Empty for other reads. */
  private List<String> loggedKey(QueryPlan queryPlan) {
    if (queryPlan.changes() != null) {
      return queryPlan.sinkPlans().get(0).load().key().names();
    }
    List<String> columns = new ArrayList<>();
    for (Map.Entry<EntityKey, List<String>> key : latestBy(queryPlan).entrySet()) {
      List<String> passed =
          key.getValue().stream()
              .map(name -> new ColumnOrigin(key.getKey(), name))
              .flatMap(origin -> queryPlan.query().outputColumnOf(origin).stream())
              .toList();
      columns.addAll(passed.size() == key.getValue().size() ? passed : List.of());
    }
    return columns;
  }

  /** The key of each log input. A log repeats a row for each change; SQL sees only the last. */
  private Map<EntityKey, List<String>> latestBy(QueryPlan queryPlan) {
    Map<EntityKey, List<String>> keys = new HashMap<>();
    for (Map.Entry<EntityKey, Schema> input : queryPlan.query().inputs().entrySet()) {
      ReadPlan readPlan = plan.readPlan(input.getKey());
      List<String> key = readPlan.projection().primaryKey();
      boolean hasKey = !key.isEmpty() && input.getValue().names().containsAll(key);
      if (readPlan.increment() instanceof ChangeIncrement && hasKey) {
        keys.put(input.getKey(), key);
      }
    }
    return keys;
  }

  /** An aggregate or an outer join can give rows from no new input. Those must not be written. */
  private boolean hasNewRows(QueryPlan queryPlan, int slice) {
    return queryPlan.groups().isEmpty()
        || queryPlan.groups().entrySet().stream()
            .anyMatch(group -> read.rows(group.getKey(), slice, group.getValue()) > 0);
  }

  private List<Path> files(EntityKey entity, int slice, int queryPlan, Path downloads) {
    return read.of(entity, slice).stream()
        .flatMap(result -> Stream.ofNullable(result.scratch().get(queryPlan)))
        .map(receipt -> job.scratch().fetch(receipt, downloads))
        .toList();
  }
}
