package dev.tidemark.pipelines.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.sql.QueryDigest;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Warns once when the query of an incremental load has changed. The rows that were loaded are not
 * read again, so they keep what the old query made of them.
 *
 * @param sources one for each of the flow's inputs
 */
record QueryChangeDetector(StateValidator continuity, List<SourcePlanner.Planned> sources) {
  void check() {
    Job job = continuity.job();
    for (FlowOutput output : job.flow().outputs()) {
      List<SourcePlanner.Planned> read =
          sources.stream().filter(source -> output.reads(source.reading().input().key())).toList();
      read.stream()
          .filter(source -> source.reading().input().isIncremental())
          .map(SourcePlanner.Planned::baseline)
          .min(Comparator.comparing(StartingState::key))
          .ifPresent(baseline -> check(output, baseline, read));
    }
  }

  private void check(FlowOutput output, StartingState baseline, List<SourcePlanner.Planned> read) {
    Job job = continuity.job();
    List<String> sourceQueries =
        read.stream()
            .flatMap(
                source ->
                    source
                        .reading()
                        .input()
                        .read()
                        .options()
                        .find(DatabaseReadSupport.QUERY)
                        .stream())
            .sorted()
            .toList();
    QueryDigest now = QueryDigest.of(output.query(), sourceQueries, job.run());
    String note = "query " + output.key();
    QueryDigest old = continuity.notes().read(baseline.key(), note, QueryDigest.class).orElse(null);
    if (now.equals(old)) {
      return;
    }
    continuity.notes().remember(baseline.key(), note, now);
    if (old == null || baseline.isFirstFor(output.key())) {
      return;
    }
    Set<String> atSource =
        read.stream()
            .flatMap(source -> source.reading().layout().available().names().stream())
            .map(Identifiers::fold)
            .collect(toSet());
    // A column that the sink does not have yet is new, which is a matter for its schema_policy.
    Set<String> loaded = baseline.columnsOf(output.key()).keySet();
    String columns =
        now.changedSince(old, atSource::contains).stream()
            .filter(name -> loaded.isEmpty() || loaded.contains(name))
            .map(Problem::show)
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
    continuity
        .warn()
        .accept(
            new Problem(
                ErrorCode.QUERY_CHANGED,
                "the query for "
                    + output.key()
                    + " has changed, so the rows that were loaded before "
                    + effect,
                FileLine.of(output.query().file()),
                fix));
  }
}
