package dev.tidemark.engine.read;

import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.EntityKey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the queries and the checks that need a whole slice, over the files that its splits left. */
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
    Path work = job.environment().scratch().localFolder().resolve("work");
    StagedFile.createFolder(work);
    try (QueryOutputStager stager = new QueryOutputStager(job, slice)) {
      for (int i = 0; i < plan.queryPlans().size(); i++) {
        int number = i;
        QueryPlan queryPlan = plan.queryPlans().get(i);
        if (queryPlan.isWhole() && hasNews(queryPlan, slice)) {

          queryPlan
              .query()
              .runOnFiles(
                  entity -> files(entity, slice, number, work),
                  latestBy(queryPlan),
                  Math.min(job.workers(), Runtime.getRuntime().availableProcessors()),
                  work,
                  batch -> {
                    listener.requireNotCancelled();
                    stager.write(queryPlan, batch, null);
                  });
        }
      }
      Map<String, StagingReceipt> receipts = stager.finish();
      check(slice, receipts, work);
      return StagedSplit.ofWhole(plan, slice, receipts);
    } finally {
      StagedFile.deleteAll(work, name -> true);
    }
  }

  /**
   * Fails with all that is wrong with a slice. {@code own} are the receipts of its whole queries.
   */
  private void check(int slice, Map<String, StagingReceipt> own, Path work) {
    List<Problem> failed = new ArrayList<>();
    for (QueryPlan queryPlan : plan.queryPlans()) {
      if (queryPlan.isChecked() && hasNews(queryPlan, slice)) {
        String key = QueryOutputStager.checkedKey(queryPlan);
        List<Path> files =
            Stream.concat(
                    read.receiptsOfSlice(key, slice).stream(), Stream.ofNullable(own.get(key)))
                .map(receipt -> job.environment().scratch().fetch(receipt, work))
                .toList();
        failed.addAll(
            queryPlan
                .query()
                .runChecks(files, queryPlan.isWhole() ? List.of() : loggedKey(queryPlan), work));
      }
    }
    failed.stream()
        .filter(problem -> problem.code() == ErrorCode.CHECK_WARNS)
        .forEach(listener::warn);
    failed.removeIf(problem -> problem.code() == ErrorCode.CHECK_WARNS);
    if (!failed.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.CHECK_FAILED,
          failed.stream().map(Problem::what).collect(joining("; ")),
          failed.get(0).place(),
          failed.get(0).fix() + "; nothing of this slice was written");
    }
  }

  /** The output columns by which a log's changes to one row are known; none for any other read. */
  private List<String> loggedKey(QueryPlan queryPlan) {
    if (queryPlan.changes() != null) {
      return queryPlan.sinkPlans().get(0).load().key().names();
    }
    return latestBy(queryPlan).entrySet().stream()
        .map(
            key ->
                key.getValue().stream()
                    .map(
                        name ->
                            queryPlan.query().outputColumnOf(new ColumnOrigin(key.getKey(), name)))
                    .toList())
        .filter(names -> names.stream().allMatch(Optional::isPresent))
        .flatMap(names -> names.stream().flatMap(Optional::stream))
        .toList();
  }

  /** A log has a row once for each change to it, and the SQL is to see only the last. */
  private Map<EntityKey, List<String>> latestBy(QueryPlan queryPlan) {
    Map<EntityKey, List<String>> keys = new HashMap<>();
    queryPlan
        .query()
        .inputs()
        .forEach(
            (entity, columns) -> {
              ReadPlan readPlan = plan.readPlan(entity);
              List<String> key = readPlan.projection().primaryKey();
              if (readPlan.increment() instanceof ChangeIncrement
                  && !key.isEmpty()
                  && columns.names().containsAll(key)) {
                keys.put(entity, key);
              }
            });
    return keys;
  }

  /** An aggregate or an outer join gives rows even when nothing is new, and those must not land. */
  private boolean hasNews(QueryPlan queryPlan, int slice) {
    return queryPlan.groups().isEmpty()
        || queryPlan.groups().entrySet().stream()
            .anyMatch(group -> read.rows(group.getKey(), slice, group.getValue()) > 0);
  }

  private List<Path> files(EntityKey entity, int slice, int queryPlan, Path downloads) {
    return read.of(entity, slice).stream()
        .flatMap(result -> Stream.ofNullable(result.scratch().get(queryPlan)))
        .map(receipt -> job.environment().scratch().fetch(receipt, downloads))
        .toList();
  }
}
