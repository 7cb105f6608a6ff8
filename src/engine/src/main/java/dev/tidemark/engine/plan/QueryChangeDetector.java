package dev.tidemark.engine.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.query.QueryDigest;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Identifiers;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Warns once when the query of an incremental load has changed. Rows that are already loaded are
 * not read again, so they keep the results of the old query.
 *
 * @param sources one for each of the flow's inputs
 */
record QueryChangeDetector(StateValidator stateValidator, List<SourcePlanner.Planned> sources) {
  void check() {
    for (FlowOutput output : stateValidator.job().flow().outputs()) {
      List<SourcePlanner.Planned> read =
          sources.stream().filter(source -> output.reads(source.readPlan().entity())).toList();
      read.stream()
          .filter(source -> source.readPlan().input().isIncremental())
          .map(SourcePlanner.Planned::starting)
          .min(Comparator.comparing(StartingState::key))
          .ifPresent(starting -> check(output, starting, read));
    }
  }

  private void check(FlowOutput output, StartingState starting, List<SourcePlanner.Planned> read) {
    List<String> sourceQueries =
        read.stream()
            .flatMap(
                source -> source.readPlan().input().read().options().find(ReadSpec.QUERY).stream())
            .sorted()
            .toList();
    QueryDigest now = output.query().digest(sourceQueries, stateValidator.job().run());
    String note = "query " + output.key();
    QueryDigest old =
        stateValidator.notes().read(starting.key(), note, QueryDigest.class).orElse(null);
    if (now.equals(old)) {
      return;
    }
    stateValidator.notes().remember(starting.key(), note, now);
    if (old == null || starting.isFirstLoadOf(output.key())) {
      return;
    }
    Set<String> atSource =
        read.stream()
            .flatMap(source -> source.readPlan().projection().available().names().stream())
            .map(Identifiers::fold)
            .collect(toSet());
    // Ignore columns that the sink does not have yet. Its schema_policy handles those.
    Set<String> loaded = starting.columnsOf(output.key()).keySet();
    String columns =
        now.changedSince(old, atSource::contains).stream()
            .filter(name -> loaded.isEmpty() || loaded.contains(name))
            .map(Problem::quote)
            .collect(joining(", "));
    if (!old.rows().equals(now.rows())) {
      warn(output, "keep their old values, and the rows that the old query left out stay out");
    } else if (!columns.isEmpty()) {
      warn(output, "keep their old values in " + columns);
    }
  }

  private void warn(FlowOutput output, String effect) {
    String reload = "run " + output.refreshCommand();
    String fix =
        output.write().strategy() == WriteStrategy.MERGE
            ? "to load them again, "
                + reload
                + ". If the keys changed, or rows that the query no longer gives must go too, first"
                + " set truncate: true on the sink"
            : "to replace all that the sink holds, set truncate: true on it and " + reload;
    String what =
        "the query for " + output.key() + " has changed, so the rows that were loaded before ";
    FileLine place = FileLine.of(output.query().file());
    stateValidator.warn().accept(new Problem(ErrorCode.QUERY_CHANGED, what + effect, place, fix));
  }
}
