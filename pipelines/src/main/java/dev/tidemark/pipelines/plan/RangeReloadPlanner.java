package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeKind;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.slice.CursorConfig;
import dev.tidemark.pipelines.slice.CursorIncrement;
import dev.tidemark.pipelines.slice.SinkGroup;
import dev.tidemark.sql.BoundQuery;
import dev.tidemark.sql.ColumnOrigin;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads a range of cursor values again, for {@code --from} and {@code --to}. */
record RangeReloadPlanner(CursorConfig rules, JobRequest.Range range) {
  Interval interval() {
    Interval interval = Interval.between(first(), last());
    if (interval.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.USAGE, "--from is past --to", null, "give the lower value first");
    }
    return interval;
  }

  private CursorValue first() {
    return rules.parse("--from", range.from(), null);
  }

  private CursorValue last() {
    return rules.parse("--to", range.to(), null);
  }

  /** Each stored lane turned round, then one that takes every row. */
  CursorIncrement slicing(Schema columns, List<SinkGroup> stored) {
    return CursorIncrement.reloading(
        rules.cursor(),
        columns,
        Stream.concat(stored.stream().map(SinkGroup::invert), Stream.of(SinkGroup.ofEveryRow()))
            .toList(),
        interval());
  }

  /**
   * A table that appends has the range removed and put back. It gets only the rows that it has had,
   * because a later run will bring the others.
   */
  static boolean rewrites(FlowOutput output) {
    return output.isTable() && output.write().strategy() == WriteStrategy.APPEND;
  }

  /** Text does not sort as a time, and most databases hold an unconstrained number as text. */
  private static boolean isComparable(Column cursor, FlowOutput output) {
    if (cursor.kind() == TypeKind.TEXT || cursor.kind() == TypeKind.BINARY) {
      // A rowversion or a time of seven digits is itself only in the kind of database that it came
      // from.
      return CursorType.comparesAlike(cursor, cursor)
          && cursor.sqlIn(output.write().connection().connector()).isPresent();
    }
    return cursor.kind() != TypeKind.NUMERIC
        || cursor.sqlIn(output.write().connection().connector()).isPresent();
  }

  static int laneOf(FlowOutput output, StartingState baseline) {
    return rewrites(output) ? baseline.laneOf(output.key()) : baseline.positions().size();
  }

  /** What to remove from a sink before the rows go in, if anything. */
  SinkLoad.@Nullable Reload removal(
      FlowOutput output, BoundQuery query, StartingState baseline, Consumer<Problem> warn) {
    boolean ofFiles = rules.input().goesByModifiedTime();
    if (!rewrites(output)) {
      if (!output.isTable()) {
        warn.accept(output.deliveredAgain("the rows of that range"));
      } else if (ofFiles && !output.write().options().has(WriteSpec.ORDER_BY)) {
        warnOfLaterFiles(output, baseline, warn);
      }
      return null;
    }
    if (ofFiles) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "--from and --to choose files, whose rows cannot be found in "
              + output.key()
              + " and would be there twice",
          output.write().place(),
          FlowOutput.MERGE_INSTEAD
              + "; or load everything again: set truncate: true and run "
              + output.refreshCommand());
    }
    Cursor cursor = rules.cursor();
    String column =
        query
            .carrierOf(new ColumnOrigin(rules.input().key(), cursor.column()))
            .filter(
                name ->
                    !name.equals(SinkLoad.ORDER_COLUMN)
                        && isComparable(query.output().get(query.output().indexOf(name)), output))
            .orElseThrow(
                () ->
                    new TidemarkException(
                        ErrorCode.CONFLICT,
                        "the rows of that range cannot be found in "
                            + output.key()
                            + ", so they would be there twice",
                        output.write().place(),
                        "pass the cursor "
                            + Problem.show(cursor.column())
                            + " through the SQL unchanged, as a number, date or timestamp; or "
                            + FlowOutput.MERGE_INSTEAD));
    CursorValue watermark = baseline.base().watermark();
    if (watermark == null) {
      throw new TidemarkException(
          ErrorCode.USAGE,
          rules.input().key()
              + " has no watermark, so its next run would append that range to "
              + output.key()
              + " again",
          output.write().place(),
          "run without --from and --to first; 'initial' and 'until' limit a first load");
    }
    if (last().isAbove(watermark)) {
      warn.accept(
          new Problem(
              ErrorCode.RANGE_CUT,
              output.key()
                  + " appends, so the range is removed from it, and put back only up to the"
                  + " watermark "
                  + watermark,
              output.write().place(),
              "an ordinary run loads the rest, once"));
    }
    return new SinkLoad.Reload(column, cursor.type(), first().toString(), last().toString());
  }

  private void warnOfLaterFiles(FlowOutput output, StartingState baseline, Consumer<Problem> warn) {
    CursorValue watermark = baseline.base().watermark();
    if (watermark != null && watermark.isAbove(last())) {
      warn.accept(
          new Problem(
              ErrorCode.DELIVERED_AGAIN,
              "the files of that range are merged into "
                  + output.key()
                  + " again, over any row that a later file gave the same key",
              output.write().place(),
              "if files share keys, run again with --to " + watermark + ", or set 'order_by'"));
    }
  }
}
