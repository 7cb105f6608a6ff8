package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One read through a log, for all the entities that a run wants from it. */
record ChangeLogSpooler(
    ChangeLogGroup logGroup,
    ProgressListener listener,
    String run,
    Function<String, ScratchFolder> folders) {
  /** An entity's backlog, and what its reader had to say. */
  record Result(ChangeBacklog backlog, List<Problem> warnings) {}

  /**
   * A result for each tail, by key. A failure is part of it, so that the log is not tried once for
   * each.
   */
  Map<String, Result> read(List<LogSubscription> subscriptions) {
    try {
      return Retries.get(
          listener, () -> logGroup.failureContext().get(() -> attempt(subscriptions)));
    } catch (FailureContext.Failure fault) {
      return subscriptions.stream()
          .collect(
              Collectors.toMap(
                  LogSubscription::key,
                  subscription ->
                      new Result(
                          new ChangeBacklog(
                              subscription.projection(),
                              subscription.origin(),
                              folders.apply(subscription.key()),
                              subscription.groups(),
                              List.of(),
                              fault.problem()),
                          List.of())));
    }
  }

  private Map<String, Result> attempt(List<LogSubscription> subscriptions) {
    List<TableChangeSpool> spools =
        subscriptions.stream()
            .map(
                subscription ->
                    new TableChangeSpool(subscription, folders.apply(subscription.key()), run))
            .toList();
    try (ChangeLog log = logGroup.open()) {
      CursorValue end =
          log.read(
              spools,
              () -> {
                listener.requireNotCancelled();
                listener.changesRead(
                    logGroup.tables().get(0).connection().name(),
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
