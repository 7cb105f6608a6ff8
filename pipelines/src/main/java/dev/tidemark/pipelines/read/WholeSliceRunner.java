package dev.tidemark.pipelines.read;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.staging.StagedFile;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.log.ChangeIncrement;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.QueryPlan;
import dev.tidemark.pipelines.plan.ReadPlan;
import dev.tidemark.sql.ColumnOrigin;
import dev.tidemark.sql.DataCheckRunner;
import dev.tidemark.sql.WholeSliceQuery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the queries and the checks that need a whole slice, over the files that its splits left. */
public record WholeSliceRunner(Job job, JobPlan plan, SplitResults read) {
  /** One result for each slice, up to the first that is not complete. */
  public List<StagedSplit> run() {
    List<StagedSplit> results = new ArrayList<>();
    for (int slice = 0; slice < plan.slices() && read.isRead(slice); slice++) {
      int current = slice;
      try {
        results.add(Retries.get(job.monitor().observer(), () -> attempt(current)));
      } catch (RuntimeException e) {
        results.add(StagedSplit.failed(plan, plan.splits().size() + slice, slice, e));
        break;
      }
    }
    return results;
  }

  private StagedSplit attempt(int slice) {
    job.site().requireShared();
    Path work = job.site().scratch().localFolder().resolve("work");
    StagedFile.createFolder(work);
    try (QueryOutputStager stager = new QueryOutputStager(job, slice)) {
      for (int i = 0; i < plan.feeds().size(); i++) {
        int number = i;
        QueryPlan feed = plan.feeds().get(i);
        if (feed.isWhole() && hasNews(feed, slice)) {

          WholeSliceQuery.run(
              feed.query(),
              entity -> files(entity, slice, number, work),
              Math.min(job.workers(), Runtime.getRuntime().availableProcessors()),
              work,
              batch -> {
                job.monitor().requireNotCancelled();
                stager.write(feed, batch);
              },
              latestBy(feed));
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
    for (QueryPlan feed : plan.feeds()) {
      if (feed.isChecked() && hasNews(feed, slice)) {
        String key = QueryOutputStager.checkedKey(feed);
        List<Path> files =
            Stream.concat(
                    read.receiptsOfSlice(key, slice).stream(), Stream.ofNullable(own.get(key)))
                .map(receipt -> job.site().scratch().fetch(receipt, work))
                .toList();
        failed.addAll(
            DataCheckRunner.run(
                feed.query().query(),
                feed.published(),
                files,
                feed.isWhole() ? List.of() : loggedKey(feed),
                work));
      }
    }
    failed.stream()
        .filter(problem -> problem.code() == ErrorCode.CHECK_WARNS)
        .forEach(job.monitor().observer()::warn);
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
  private List<String> loggedKey(QueryPlan feed) {
    if (feed.changes() != null) {
      return feed.targets().get(0).load().key().names();
    }
    return latestBy(feed).entrySet().stream()
        .map(
            key ->
                key.getValue().stream()
                    .map(name -> feed.query().carrierOf(new ColumnOrigin(key.getKey(), name)))
                    .toList())
        .filter(names -> names.stream().allMatch(Optional::isPresent))
        .flatMap(names -> names.stream().flatMap(Optional::stream))
        .toList();
  }

  /** A log has a row once for each change to it, and the SQL is to see only the last. */
  private Map<EntityKey, List<String>> latestBy(QueryPlan feed) {
    Map<EntityKey, List<String>> keys = new HashMap<>();
    feed.query()
        .inputs()
        .forEach(
            (entity, columns) -> {
              ReadPlan reading = plan.reading(entity);
              List<String> key = reading.layout().primaryKey();
              if (reading.increment() instanceof ChangeIncrement
                  && !key.isEmpty()
                  && columns.names().containsAll(key)) {
                keys.put(entity, key);
              }
            });
    return keys;
  }

  /** An aggregate or an outer join gives rows even when nothing is new, and those must not land. */
  private boolean hasNews(QueryPlan feed, int slice) {
    return feed.lanes().isEmpty()
        || feed.lanes().entrySet().stream()
            .anyMatch(lane -> read.rows(lane.getKey(), slice, lane.getValue()) > 0);
  }

  private List<Path> files(EntityKey entity, int slice, int feed, Path downloads) {
    return read.of(entity, slice).stream()
        .flatMap(result -> Stream.ofNullable(result.scratch().get(feed)))
        .map(receipt -> job.site().scratch().fetch(receipt, downloads))
        .toList();
  }
}
