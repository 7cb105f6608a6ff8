package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Implements {@code cdc setup}. All tables are checked, and their warnings printed, before any
 * statement runs. No statement runs for a table that also needs a manual step.
 */
final class ChangeLogSetup {
  private final ProjectSpec project;
  private final Backends backends;
  private final ProgressListener listener;
  private final Consumer<String> ran;
  private final Set<Problem> problems = new LinkedHashSet<>();

  /** {@code ran} receives each statement that succeeded. */
  ChangeLogSetup(
      ProjectSpec project, Backends backends, ProgressListener listener, Consumer<String> ran) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.ran = ran;
  }

  /** Sets these tables up, and returns what is left for the user to do. */
  List<Problem> run(List<ReadSpec> tables, boolean isDryRun) {
    Map<String, SharedLog> byName = new LinkedHashMap<>();
    for (ReadSpec table : tables) {
      String name = ChangeLogGroup.nameOf(backends, table);
      byName.computeIfAbsent(name, absent -> new SharedLog()).tables.add(table);
    }
    Collection<SharedLog> logs = byName.values();
    logs.forEach(log -> log.with(log::check));
    logs.forEach(log -> log.with(isDryRun ? log::list : log::prepare));
    return List.copyOf(problems);
  }

  /** Warns that a run will refuse a table without a key, if a sink applies the table's deletes. */
  private void warnIfKeyless(ChangeLog log, ReadSpec table) {
    boolean takesDeletes =
        project.flows().stream()
            .flatMap(flow -> flow.outputs().stream())
            .anyMatch(
                output ->
                    output.reads(table.key()) && output.write().onDelete() != OnDelete.IGNORE);
    if (takesDeletes && log.key(table).isEmpty()) {
      listener.warn(
          new Problem(
              ErrorCode.NOT_IN_LOG,
              table.key()
                  + " has no primary key by which its log can name a deleted row, so a run will"
                  + " refuse to apply its deletes",
              table.place(),
              "give the table a primary key, or set on_delete: 'ignore' and name 'keys'"));
    }
  }

  /** The setup of the tables that share one log. */
  private final class SharedLog {
    private final List<ReadSpec> tables = new ArrayList<>();
    private final List<ReadSpec> accepted = new ArrayList<>();
    private final List<ReadSpec> unready = new ArrayList<>();

    /** The error of each prerequisite whose statements failed. */
    private final Map<Prerequisite, String> failures = new HashMap<>();

    void with(Consumer<ChangeLog> step) {
      try (ChangeLog log = new ChangeLogGroup(backends, tables).open()) {
        step.accept(log);
      } catch (TidemarkException e) {
        problems.addAll(e.problems());
      }
    }

    void check(ChangeLog log) {
      for (ReadSpec table : tables) {
        try {
          boolean isRefused =
              log.missingPrerequisites(List.of(table)).stream().anyMatch(Prerequisite::isManual);
          if (!isRefused) {
            log.setupWarnings(table).forEach(listener::warn);
            warnIfKeyless(log, table);
          }
          (isRefused ? unready : accepted).add(table);
        } catch (TidemarkException e) {
          // A missing table does not stop the setup of other tables, but a server that is down
          // does.
          ErrorCode code = e.problem().code();
          if (code == ErrorCode.UNAVAILABLE || code == ErrorCode.CONNECTION_FAILED) {
            throw e;
          }
          problems.addAll(e.problems());
        }
      }
    }

    void list(ChangeLog log) {
      if (!accepted.isEmpty()) {
        log.missingPrerequisites(accepted).forEach(missing -> missing.statements().forEach(ran));
      }
      if (!unready.isEmpty()) {
        log.missingPrerequisites(unready).stream().map(this::problemOf).forEach(problems::add);
      }
    }

    void prepare(ChangeLog log) {
      for (ReadSpec table : accepted) {
        if (!satisfyPrerequisites(log, table)) {
          unready.add(table);
        }
      }
      if (!unready.isEmpty()) {
        log.missingPrerequisites(unready).stream().map(this::problemOf).forEach(problems::add);
      }
      List<ReadSpec> ready = accepted.stream().filter(table -> !unready.contains(table)).toList();
      if (!ready.isEmpty()) {
        log.awaitCapture(ready, listener::warn);
      }
    }

    /** Returns whether the table is ready. One fix can change the next, so each is listed anew. */
    private boolean satisfyPrerequisites(ChangeLog log, ReadSpec table) {
      Set<Prerequisite> met = new HashSet<>();
      while (true) {
        List<Prerequisite> missing = log.missingPrerequisites(List.of(table));
        if (missing.isEmpty()) {
          return true;
        }
        Prerequisite next = missing.get(0);
        if (missing.stream().anyMatch(Prerequisite::isManual)
            || failures.containsKey(next)
            || !met.add(next)) {
          return false;
        }
        try {
          log.satisfy(next);
        } catch (TidemarkException e) {
          failures.put(next, e.problem().what());
          return false;
        }
        next.statements().forEach(ran);
      }
    }

    private Problem problemOf(Prerequisite missing) {
      String what = missing.what();
      String fix = missing.fix();
      if (!missing.isManual()) {
        String byAdministrator =
            "have an administrator run " + String.join("; ", missing.statements());
        String failure = failures.get(missing);
        what += failure == null ? "" : ", and fixing that failed: " + failure;
        fix =
            failures.isEmpty()
                ? "fix the other errors first; then run 'tidemark cdc setup' again, or "
                    + byAdministrator
                : byAdministrator;
      }
      return new Problem(
          ErrorCode.LOG_NOT_READY, what, tables.get(0).connection().options().place(), fix);
    }
  }
}
