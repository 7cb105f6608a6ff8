package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads a change log once, and writes each subscribed entity's changes to spool files. */
record ChangeLogSpooler(
    ChangeLogGroup logGroup,
    ProgressListener listener,
    Runnable onChanges,
    String run,
    Function<String, ScratchFolder> folders) {
  /** An entity's backlog, and the warnings from reading it. */
  record Result(SpooledBacklog backlog, List<Problem> warnings) {}

  /**
   * Returns a result for each subscription, by key. A failure is stored in each result, so that the
   * log is not tried again for every entity.
   */
  Map<String, Result> read(List<LogSubscription> subscriptions) {
    try {
      return Retries.get(listener, logGroup.failureContext(), () -> attempt(subscriptions));
    } catch (FailureContext.Failure e) {
      Map<String, Result> results = new HashMap<>();
      for (LogSubscription each : subscriptions) {
        SpooledBacklog empty = each.backlog(folders.apply(each.key()), List.of(), e.problem());
        results.put(each.key(), new Result(empty, List.of()));
      }
      return results;
    }
  }

  private Map<String, Result> attempt(List<LogSubscription> subscriptions) {
    List<TableChangeSpool> spools =
        subscriptions.stream()
            .map(each -> new TableChangeSpool(each, folders.apply(each.key()), run))
            .toList();
    try (ChangeLog log = logGroup.open()) {
      CursorValue end = log.read(spools, () -> reportProgress(spools));
      Map<String, Result> results = new HashMap<>();
      for (TableChangeSpool spool : spools) {
        results.put(
            spool.table().key().toString(), new Result(spool.finish(end), spool.warnings()));
      }
      return results;
    } finally {
      spools.forEach(TableChangeSpool::close);
    }
  }

  private void reportProgress(List<TableChangeSpool> spools) {
    listener.requireNotCancelled();
    long changes = spools.stream().mapToLong(TableChangeSpool::rows).sum();
    if (changes > 0) {
      onChanges.run();
    }
    listener.changesRead(logGroup.tables().get(0).connection().name(), changes);
  }
}
