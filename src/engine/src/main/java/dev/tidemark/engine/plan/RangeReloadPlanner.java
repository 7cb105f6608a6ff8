package dev.tidemark.engine.plan;

import dev.tidemark.engine.cursor.CursorConfig;
import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.SinkGroup;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads a range of cursor values again, for {@code --from} and {@code --to}. */
record RangeReloadPlanner(CursorConfig config, JobRequest.Range range) {
  Interval interval() {
    Interval interval = Interval.between(first(), last());
    if (interval.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.USAGE, "--from is past --to", "give the lower value first");
    }
    return interval;
  }

  private CursorValue first() {
    return config.parse("--from", range.from(), null);
  }

  private CursorValue last() {
    return config.parse("--to", range.to(), null);
  }

  /** Each stored lane turned round, then one that takes every row. */
  CursorIncrement cursorIncrement(Schema columns, List<SinkGroup> stored) {
    return CursorIncrement.reloading(
        config.cursor(),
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
    return output.has(Capability.DELETE_RANGE) && output.write().strategy() == WriteStrategy.APPEND;
  }

  /** Text does not sort as a time, and most databases hold an unconstrained number as text. */
  private static boolean isComparable(Column cursor, FlowOutput output) {
    if (cursor.kind() == TypeKind.TEXT || cursor.kind() == TypeKind.BINARY) {
      // A rowversion or a time of seven digits is itself only in the kind of database that it came
      // from.
      return CursorType.ordersTheSame(cursor, cursor)
          && cursor.sqlIn(output.write().connection().connector()).isPresent();
    }
    return cursor.kind() != TypeKind.NUMERIC
        || cursor.sqlIn(output.write().connection().connector()).isPresent();
  }

  static int groupOf(FlowOutput output, StartingState starting) {
    return rewrites(output) ? starting.groupOf(output.key()) : starting.positions().size();
  }

  /** What to remove from a sink before the rows go in, if anything. */
  SinkLoad.@Nullable Reload removal(
      FlowOutput output, BoundQuery query, StartingState starting, Consumer<Problem> warn) {
    boolean ofFiles = config.input().usesModifiedTime();
    if (!rewrites(output)) {
      if (!output.write().strategy().isKeyed()) {
        warn.accept(output.deliveredAgain("the rows of that range"));
      } else if (ofFiles && !output.write().options().has(WriteSpec.ORDER_BY)) {
        warnOfLaterFiles(output, starting, warn);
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
    Cursor cursor = config.cursor();
    String column =
        query
            .outputColumnOf(new ColumnOrigin(config.input().key(), cursor.column()))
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
                            + Problem.quote(cursor.column())
                            + " through the SQL unchanged, as a number, date or timestamp; or "
                            + FlowOutput.MERGE_INSTEAD));
    CursorValue watermark = starting.base().watermark();
    if (watermark == null) {
      throw new TidemarkException(
          ErrorCode.USAGE,
          config.input().key()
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

  private void warnOfLaterFiles(FlowOutput output, StartingState starting, Consumer<Problem> warn) {
    CursorValue watermark = starting.base().watermark();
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
