package dev.tidemark.engine.plan;

import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.PinnedIncrement;
import dev.tidemark.engine.query.ExternalQuery;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Adapts the plan of a source to a user's own Beam pipeline, in which all sinks share one
 * collection of rows.
 *
 * <p>After a commit that only some sinks published, those sinks are ahead of the others. The same
 * rows cannot then go to all sinks. So the next job is a <em>catch-up</em>: it reads only the rows
 * that the others lack, gives them only to those, and leaves all sinks at the same position.
 */
final class SharedRowsPlanner {
  private SharedRowsPlanner() {}

  static SourcePlanner.Planned adapt(SourcePlanner.Planned planned, Consumer<Problem> warn) {
    ReadPlan read = planned.readPlan();
    StartingState starting = planned.starting();
    Increment increment = read.increment();
    List<Optional<ReadPosition>> positions = starting.positions();
    if (increment == null || (positions.size() == 1 && planned.hasWork())) {
      return planned;
    }
    boolean catchesUp = positions.size() > 1;
    if (catchesUp) {
      requireTwoGroups(starting);
      warn.accept(catchUpWarning(starting));
    }
    Increment limit =
        catchesUp && increment instanceof CursorIncrement cursor ? cursor.receivedBy(1) : null;
    ReadPosition end = positions.get(positions.size() - 1).orElseThrow();
    Increment pinned =
        new PinnedIncrement(increment, limit, end, !catchesUp && increment.caughtUp());
    return new SourcePlanner.Planned(
        starting, read.withIncrement(pinned), planned.splits(), catchesUp);
  }

  /** Only the pipelines of a project can have left more. */
  private static void requireTwoGroups(StartingState starting) {
    if (starting.positions().size() > 2) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_STEP,
          "the sinks of " + starting.key() + " are at more than two different positions",
          "let the project's own pipelines load it once more, or load all rows with "
              + ExternalQuery.refreshCommand(starting.key()));
    }
  }

  private static Problem catchUpWarning(StartingState starting) {
    String ahead = starting.sinks().stream().filter(starting::isAhead).collect(joining(", "));
    return new Problem(
        ErrorCode.RECOVERED,
        "the last commit of "
            + starting.key()
            + " reached only "
            + ahead
            + ", so this run writes only to the other sinks, and reads only the rows that they"
            + " lack",
        "none is needed: the next run loads the newer rows");
  }
}
