package dev.tidemark.pipelines.read;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.staging.StagedFile;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.log.Replay;
import dev.tidemark.pipelines.plan.Feed;
import dev.tidemark.pipelines.plan.Plan;
import dev.tidemark.pipelines.plan.Reading;
import dev.tidemark.sql.Origin;
import dev.tidemark.sql.SliceChecks;
import dev.tidemark.sql.WholeQuery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the queries and the checks that need a whole slice, over the files that its splits left. */
public record WholeSlices(Job job, Plan plan, Yield read) {
  /** One result for each slice, up to the first that is not complete. */
  public List<Staged> run() {
    List<Staged> results = new ArrayList<>();
    for (int slice = 0; slice < plan.slices() && read.isRead(slice); slice++) {
      int current = slice;
      try {
        results.add(Retries.get(job.monitor().observer(), () -> attempt(current)));
      } catch (RuntimeException e) {
        results.add(Staged.failed(plan, plan.splits().size() + slice, slice, e));
        break;
      }
    }
    return results;
  }

  private Staged attempt(int slice) {
    job.site().requireShared();
    Path work = job.site().scratch().localFolder().resolve("work");
    StagedFile.createFolder(work);
    try (Stager stager = new Stager(job, slice)) {
      for (int i = 0; i < plan.feeds().size(); i++) {
        int number = i;
        Feed feed = plan.feeds().get(i);
        if (feed.isWhole() && hasNews(feed, slice)) {

          WholeQuery.run(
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
      Map<String, Receipt> receipts = stager.finish();
      check(slice, receipts, work);
      return Staged.ofWhole(plan, slice, receipts);
    } finally {
      StagedFile.deleteAll(work, name -> true);
    }
  }

  /**
   * Fails with all that is wrong with a slice. {@code own} are the receipts of its whole queries.
   */
  private void check(int slice, Map<String, Receipt> own, Path work) {
    List<Problem> failed = new ArrayList<>();
    for (Feed feed : plan.feeds()) {
      if (feed.isChecked() && hasNews(feed, slice)) {
        String key = Stager.checkedKey(feed);
        List<Path> files =
            Stream.concat(
                    read.receiptsOfSlice(key, slice).stream(), Stream.ofNullable(own.get(key)))
                .map(receipt -> job.site().scratch().fetch(receipt, work))
                .toList();
        failed.addAll(
            SliceChecks.run(
                feed.query().query(),
                feed.published(),
                files,
                feed.isWhole() ? List.of() : loggedKey(feed),
                work));
      }
    }
    failed.stream()
        .filter(problem -> problem.code() == Code.CHECK_WARNS)
        .forEach(job.monitor().observer()::warn);
    failed.removeIf(problem -> problem.code() == Code.CHECK_WARNS);
    if (!failed.isEmpty()) {
      throw new TidemarkException(
          Code.CHECK_FAILED,
          failed.stream().map(Problem::what).collect(joining("; ")),
          failed.get(0).place(),
          failed.get(0).fix() + "; nothing of this slice was written");
    }
  }

  /** The output columns by which a log's changes to one row are known; none for any other read. */
  private List<String> loggedKey(Feed feed) {
    if (feed.changes() != null) {
      return feed.targets().get(0).load().key().names();
    }
    return latestBy(feed).entrySet().stream()
        .map(
            key ->
                key.getValue().stream()
                    .map(name -> feed.query().carrierOf(new Origin(key.getKey(), name)))
                    .toList())
        .filter(names -> names.stream().allMatch(Optional::isPresent))
        .flatMap(names -> names.stream().flatMap(Optional::stream))
        .toList();
  }

  /** A log has a row once for each change to it, and the SQL is to see only the last. */
  private Map<EntityKey, List<String>> latestBy(Feed feed) {
    Map<EntityKey, List<String>> keys = new HashMap<>();
    feed.query()
        .inputs()
        .forEach(
            (entity, columns) -> {
              Reading reading = plan.reading(entity);
              List<String> key = reading.layout().primaryKey();
              if (reading.increment() instanceof Replay
                  && !key.isEmpty()
                  && columns.names().containsAll(key)) {
                keys.put(entity, key);
              }
            });
    return keys;
  }

  /** An aggregate or an outer join gives rows even when nothing is new, and those must not land. */
  private boolean hasNews(Feed feed, int slice) {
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
