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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Does the work of {@code cdc setup}. It checks every table and prints its warnings before it runs
 * any statement, and runs nothing for a table that statements alone cannot make ready.
 */
final class ChangeLogSetup {
  private final ProjectSpec project;
  private final Backends backends;
  private final ProgressListener listener;
  private final Consumer<String> ran;
  private final Set<Problem> problems = new LinkedHashSet<>();

  /** {@code ran} is told of each statement that succeeded. */
  ChangeLogSetup(
      ProjectSpec project, Backends backends, ProgressListener listener, Consumer<String> ran) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.ran = ran;
  }

  /** Sets these tables up, and returns what is left for the user to do. */
  List<Problem> run(List<ReadSpec> tables) {
    List<SharedLog> logs =
        tables.stream()
            .collect(
                Collectors.groupingBy(
                    table -> ChangeLogGroup.nameOf(backends, table),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values()
            .stream()
            .map(SharedLog::new)
            .toList();
    logs.forEach(log -> log.with(log::check));
    logs.forEach(log -> log.with(log::prepare));
    return List.copyOf(problems);
  }

  /** Says in advance that a run will refuse a table with no key, if a sink applies its deletes. */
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
    private final List<ReadSpec> tables;
    private final List<ReadSpec> accepted = new ArrayList<>();
    private final List<ReadSpec> unready = new ArrayList<>();

    /** For each need whose statements were run in vain, why that was. */
    private final Map<Prerequisite, String> failures = new HashMap<>();

    SharedLog(List<ReadSpec> tables) {
      this.tables = tables;
    }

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
          // A table that is missing does not hold up the others. A server that is down does.
          if (Set.of(ErrorCode.UNAVAILABLE, ErrorCode.CONNECTION_FAILED)
              .contains(e.problem().code())) {
            throw e;
          }
          problems.addAll(e.problems());
        }
      }
    }

    void prepare(ChangeLog log) {
      for (ReadSpec table : accepted) {
        if (!meetNeeds(log, table)) {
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

    /** Whether the table is ready. Meeting one need can change the next, so it asks after each. */
    private boolean meetNeeds(ChangeLog log, ReadSpec table) {
      Set<Prerequisite> met = new HashSet<>();
      while (true) {
        List<Prerequisite> needs = log.missingPrerequisites(List.of(table));
        if (needs.isEmpty()) {
          return true;
        }
        Prerequisite next = needs.get(0);
        if (needs.stream().anyMatch(Prerequisite::isManual)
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

    private Problem problemOf(Prerequisite need) {
      String what = need.what();
      String fix = need.fix();
      if (!need.isManual()) {
        String byAdministrator =
            "have an administrator run " + String.join("; ", need.statements());
        String failure = failures.get(need);
        what += failure == null ? "" : ", and mending that failed: " + failure;
        fix =
            failures.isEmpty()
                ? "mend the other errors first; then run 'tidemark cdc setup' again, or "
                    + byAdministrator
                : byAdministrator;
      }
      return new Problem(
          ErrorCode.LOG_NOT_READY, what, tables.get(0).connection().options().place(), fix);
    }
  }
}
