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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Plans the load of a range of cursor values again, for {@code --from} and {@code --to}. */
record RangeReloadPlanner(CursorConfig config, JobRequest.Range range) {
  Interval interval() {
    Interval interval = Interval.between(first(), last());
    if (interval.isEmpty()) {
      throw TidemarkException.usage("--from is past --to", "give the lower value first");
    }
    return interval;
  }

  private CursorValue first() {
    return config.parse("--from", range.from(), null);
  }

  private CursorValue last() {
    return config.parse("--to", range.to(), null);
  }

  /** Inverts each stored sink group, and adds a last group that takes every row. */
  CursorIncrement increment(Schema columns, List<SinkGroup> stored) {
    List<SinkGroup> groups = new ArrayList<>(stored.stream().map(SinkGroup::invert).toList());
    groups.add(SinkGroup.ofEveryRow());
    return CursorIncrement.reloading(config.cursor(), columns, groups, interval());
  }

  /**
   * Whether the range is deleted from the sink and inserted again, as for a table that appends.
   * Such a table gets only the rows that it had before, because a later run delivers the new rows.
   */
  static boolean rewrites(FlowOutput output) {
    return output.has(Capability.DELETE_RANGE) && output.write().strategy() == WriteStrategy.APPEND;
  }

  /**
   * Whether the target can compare the cursor. Text does not sort as a time does, and most
   * databases store a number of unlimited precision as text.
   */
  private static boolean isComparable(Column cursor, FlowOutput output) {
    boolean hasNativeType = cursor.sqlIn(output.write().connection().connector()).isPresent();
    if (cursor.kind() == TypeKind.TEXT || cursor.kind() == TypeKind.BINARY) {
      // A rowversion or a time with seven digits keeps its order only in the same kind of database.
      return CursorType.ordersTheSame(cursor, cursor) && hasNativeType;
    }
    return cursor.kind() != TypeKind.NUMERIC || hasNativeType;
  }

  static int groupOf(FlowOutput output, StartingState starting) {
    return rewrites(output) ? starting.groupOf(output.key()) : starting.positions().size();
  }

  /** Returns the range to delete from a sink before the rows are inserted, if any. */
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
      throw output.error(
          ErrorCode.CONFLICT,
          "--from and --to choose files, whose rows cannot be found in "
              + output.key()
              + " and would be there twice",
          FlowOutput.MERGE_INSTEAD
              + "; or load everything again: set truncate: true and run "
              + output.refreshCommand());
    }
    Cursor cursor = config.cursor();
    Schema columns = query.output();
    String column =
        query.outputColumnOf(new ColumnOrigin(config.input().key(), cursor.column())).orElse(null);
    if (column == null
        || column.equals(SinkLoad.ORDER_COLUMN)
        || !isComparable(columns.get(columns.indexOf(column)), output)) {
      throw output.error(
          ErrorCode.CONFLICT,
          "the rows of that range cannot be found in "
              + output.key()
              + ", so they would be there twice",
          "pass the cursor "
              + Problem.quote(cursor.column())
              + " through the SQL unchanged, as a number, date or timestamp; or "
              + FlowOutput.MERGE_INSTEAD);
    }
    CursorValue watermark = starting.base().watermark();
    if (watermark == null) {
      throw output.error(
          ErrorCode.USAGE,
          config.input().key()
              + " has no watermark, so its next run would append that range to "
              + output.key()
              + " again",
          "run without --from and --to first; 'initial' and 'until' limit a first load");
    }
    if (last().isAbove(watermark)) {
      warn.accept(
          output.problem(
              ErrorCode.RANGE_CUT,
              output.key()
                  + " appends, so the range is removed from it, and put back only up to the"
                  + " watermark "
                  + watermark,
              "an ordinary run loads the rest, once"));
    }
    return new SinkLoad.Reload(column, cursor.type(), first().toString(), last().toString());
  }

  private void warnOfLaterFiles(FlowOutput output, StartingState starting, Consumer<Problem> warn) {
    CursorValue watermark = starting.base().watermark();
    if (watermark != null && watermark.isAbove(last())) {
      warn.accept(
          output.problem(
              ErrorCode.DELIVERED_AGAIN,
              "the files of that range are merged into "
                  + output.key()
                  + " again, over any row that a later file gave the same key",
              "if files share keys, run again with --to " + watermark + ", or set 'order_by'"));
    }
  }
}
