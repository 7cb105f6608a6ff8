package dev.tidemark.pipelines.log;

import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.pipelines.job.Observer;
import dev.tidemark.pipelines.job.Party;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.job.Scratch;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One read through a log, for all the entities that a run wants from it. */
record Pass(Readers readers, Observer observer, String run, Function<String, Scratch> folders) {
  /** An entity's backlog, and what its reader had to say. */
  record Result(Backlog backlog, List<Problem> warnings) {}

  /**
   * A result for each tail, by key. A failure is part of it, so that the log is not tried once for
   * each.
   */
  Map<String, Result> read(List<Tail> tails) {
    try {
      return Retries.get(observer, () -> readers.party().get(() -> attempt(tails)));
    } catch (Party.Fault fault) {
      return tails.stream()
          .collect(
              Collectors.toMap(
                  Tail::key,
                  tail ->
                      new Result(
                          new Backlog(
                              tail.layout(),
                              tail.origin(),
                              folders.apply(tail.key()),
                              tail.lanes(),
                              List.of(),
                              fault.problem()),
                          List.of())));
    }
  }

  private Map<String, Result> attempt(List<Tail> tails) {
    List<Spool> spools =
        tails.stream().map(tail -> new Spool(tail, folders.apply(tail.key()), run)).toList();
    try (ChangeLog log = readers.open()) {
      CursorValue end =
          log.read(
              spools,
              () -> {
                observer.requireNotCancelled();
                observer.spooled(
                    readers.tables().get(0).connection().name(),
                    spools.stream().mapToLong(Spool::rows).sum());
              });
      return spools.stream()
          .collect(
              Collectors.toMap(
                  spool -> spool.table().key().toString(),
                  spool -> new Result(spool.finish(end), spool.warnings())));
    } finally {
      spools.forEach(Spool::close);
    }
  }
}
