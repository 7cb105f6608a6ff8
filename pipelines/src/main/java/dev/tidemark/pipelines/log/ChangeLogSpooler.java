package dev.tidemark.pipelines.log;

import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.job.ScratchFolder;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One read through a log, for all the entities that a run wants from it. */
record ChangeLogSpooler(
    ChangeLogGroup readers,
    ProgressListener observer,
    String run,
    Function<String, ScratchFolder> folders) {
  /** An entity's backlog, and what its reader had to say. */
  record Result(ChangeBacklog backlog, List<Problem> warnings) {}

  /**
   * A result for each tail, by key. A failure is part of it, so that the log is not tried once for
   * each.
   */
  Map<String, Result> read(List<LogSubscription> tails) {
    try {
      return Retries.get(observer, () -> readers.party().get(() -> attempt(tails)));
    } catch (FailureContext.Failure fault) {
      return tails.stream()
          .collect(
              Collectors.toMap(
                  LogSubscription::key,
                  tail ->
                      new Result(
                          new ChangeBacklog(
                              tail.layout(),
                              tail.origin(),
                              folders.apply(tail.key()),
                              tail.lanes(),
                              List.of(),
                              fault.problem()),
                          List.of())));
    }
  }

  private Map<String, Result> attempt(List<LogSubscription> tails) {
    List<TableChangeSpool> spools =
        tails.stream()
            .map(tail -> new TableChangeSpool(tail, folders.apply(tail.key()), run))
            .toList();
    try (ChangeLog log = readers.open()) {
      CursorValue end =
          log.read(
              spools,
              () -> {
                observer.requireNotCancelled();
                observer.spooled(
                    readers.tables().get(0).connection().name(),
                    spools.stream().mapToLong(TableChangeSpool::rows).sum());
              });
      return spools.stream()
          .collect(
              Collectors.toMap(
                  spool -> spool.table().key().toString(),
                  spool -> new Result(spool.finish(end), spool.warnings())));
    } finally {
      spools.forEach(TableChangeSpool::close);
    }
  }
}
