package dev.tidemark.engine.cursor;

import dev.tidemark.spi.Source;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.cursor.RowVersionCounter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the slices of an entity with a cursor.
 *
 * <p>The order of the queries matters. The highest cursor is read first, then the open transactions
 * are listed, and only then is anything else asked. So each row at or below the highest cursor is
 * either visible, or belongs to a listed transaction, which keeps the floor below the row.
 */
public final class CursorSlicer {
  private final CursorConfig config;
  private final CursorStatistics statistics;
  private final Consumer<Problem> warn;
  private final @Nullable RowVersionCounter rowVersions;
  private final CursorUpperBounds upperBounds;
  private final OpenTransactions transactions;
  private final String onNullCursor;
  private final long nulls;

  /** {@code allRows} covers all rows, even those above the rowversion of an open transaction. */
  public CursorSlicer(
      CursorConfig config,
      Source source,
      CursorStatistics allRows,
      Clock clock,
      Consumer<Problem> warn) {
    this.config = config;
    rowVersions = source.rowVersions(config.cursor()).orElse(null);
    statistics = rowVersions == null ? allRows : allRows.within(rowVersions.committedRange());
    this.warn = warn;
    upperBounds =
        CursorUpperBounds.find(
            config, statistics, () -> source.now().orElseGet(() -> ZonedDateTime.now(clock)));
    transactions = OpenTransactions.await(source);
    onNullCursor = config.sync().find(SyncOptions.ON_NULL_CURSOR).orElse("");
    nulls = onNullCursor.equals("skip") ? 0 : statistics.nulls();
  }

  /**
   * Plans up to {@code maxSlices} slices.
   *
   * @param stored the sink group at the entity's own position, then any groups that are ahead
   */
  public CursorIncrement plan(List<SinkGroup> stored, Schema schema, int maxSlices) {
    Map<String, String> columns = RowHasher.columnsOf(schema);
    CursorValue watermark = stored.get(0).watermark();
    compareWithSource(watermark);
    Interval allowed = config.allowedRange(watermark);
    List<SinkGroup> groups =
        stored.stream().map(group -> prepare(group, watermark, allowed, columns)).toList();
    CursorWindows windows = new CursorWindows(config, statistics, upperBounds.maxWatermark());
    List<Interval> intervals = new ArrayList<>();
    Optional<Interval> nextWindow = windows.after(watermark);
    while (nextWindow.isPresent() && intervals.size() < maxSlices) {
      intervals.add(nextWindow.get());
      nextWindow = windows.after(topOf(nextWindow.get()));
    }
    boolean hasNewWindow = !intervals.isEmpty();
    // The first slice starts at the lowest floor, so that it also finds ties and late commits.
    Bound start = groups.get(0).floor();
    for (SinkGroup group : groups) {
      start = Bound.lowest(start, group.floor());
      start =
          group.alwaysDelivered() == null
              ? start
              : Bound.lowest(start, group.alwaysDelivered().lower());
    }
    if (hasNewWindow) {
      intervals.set(0, new Interval(start, intervals.get(0).upper()));
    } else if (watermark != null) {
      intervals.add(new Interval(start, Bound.including(watermark)).and(upperBounds.untilRange()));
    }
    FutureDatedRows futureRows =
        FutureDatedRows.find(config, statistics, upperBounds, nextWindow.isEmpty(), groups, warn);
    List<CursorSlice> slices = toSlices(intervals, groups, futureRows);
    boolean changesPosition =
        hasNewWindow
            || IntStream.range(0, groups.size())
                .anyMatch(i -> changesFloor(groups.get(i), slices.get(0).next().get(i)));
    CursorValue goal = upperBounds.maxWatermark();
    return new CursorIncrement(
        config.cursor(), columns, groups, slices, goal, nextWindow.isEmpty(), changesPosition);
  }

  /** Reports a source that is behind the watermark, or is held back by an open transaction. */
  private void compareWithSource(@Nullable CursorValue watermark) {
    CursorValue top = upperBounds.highest();
    String entity = config.input().stateKey();
    if (rowVersions == null) {
      if (watermark != null && top != null && watermark.isAbove(top)) {
        warn(
            ErrorCode.SOURCE_BEHIND,
            "the highest cursor of " + entity + " is " + top + ", below the watermark " + watermark,
            "if it was restored or refilled, its new rows are being skipped: go back with "
                + Problem.command("state", "set", entity, "--value", top.toString())
                + " and then run 'tidemark verify --repair', or load everything again with "
                + Problem.command("reset", entity));
      }
    } else if (watermark != null && watermark.isAbove(rowVersions.last())) {
      throw new TidemarkException(
          config.problem(
              ErrorCode.BAD_CURSOR,
              "the database of "
                  + entity
                  + " has counted only to the rowversion "
                  + rowVersions.last()
                  + ", below the watermark "
                  + watermark
                  + ", so it was restored or replaced",
              "run with --full-refresh, which loads every row again"));
    } else if (rowVersions.isHeld() && (top == null || !top.isAbove(watermark))) {
      warn(
          ErrorCode.HELD_BACK,
          "an open transaction holds the rowversion "
              + rowVersions.firstOpen()
              + ", so any rows of "
              + entity
              + " that were written since will be loaded once it has ended",
          rowVersions.advice());
    }
  }

  /**
   * Whether the position must be stored even without new rows: on a first load, after {@code
   * lookback} has grown, or after a transaction that kept the floor low has ended.
   */
  private static boolean changesFloor(SinkGroup group, ReadPosition next) {
    return group.position() == null
        || Bound.AS_LOWER.compare(next.floor(), group.floor()) < 0
        || !next.pins().keySet().containsAll(group.position().pins().keySet());
  }

  private static @Nullable CursorValue topOf(Interval interval) {
    return interval.upper() == null ? null : interval.upper().value();
  }

  /** Decides which rows a stored sink group needs in this job. */
  private SinkGroup prepare(
      SinkGroup group,
      @Nullable CursorValue watermark,
      Interval allowed,
      Map<String, String> columns) {
    ReadPosition position = group.position();
    Bound floor = group.watermark() == null ? config.allowedRange(null).lower() : group.floor();
    ReadPosition.LargeTie largeTie = position == null ? null : position.crowd();
    if (largeTie != null
        && statistics.count(Interval.between(largeTie.value(), largeTie.value()))
            > largeTie.rows()) {
      floor = Bound.including(largeTie.value());
      warn(
          ErrorCode.OVERLAP_LIMIT,
          "more rows have the cursor "
              + largeTie.value()
              + " than the "
              + config.rows(largeTie.rows())
              + " that were loaded, so all of them are delivered again",
          "raise 'max_overlap_rows' above that number; an append sink now needs its duplicates"
              + " removed");
    }

    if (!group.isComparable(columns)) {
      String value = String.valueOf(group.watermark());
      warn(
          ErrorCode.OTHER_COLUMNS,
          "the columns of "
              + config.input().key()
              + " are not read as they were before, so this run cannot tell whether the rows at its"
              + " watermark have changed",
          "if such a row was added or changed since the last run, load it with "
              + Problem.command("run", "--from", value, "--to", value)
              + ", naming the pipeline if there are several");
    }
    // The SQL can start above the watermark, or below it to ask for an overlap on every run.
    Interval overlap = null;
    if (watermark != null) {
      int order = Bound.AS_LOWER.compare(allowed.lower(), Bound.excluding(watermark));
      floor = order > 0 ? Bound.highest(floor, allowed.lower()) : floor;
      overlap = order < 0 ? allowed.and(Interval.upTo(Bound.including(watermark))) : null;
    }
    return new SinkGroup(position, group.fingerprints(), floor, takesNulls(group), overlap, false);
  }

  private boolean takesNulls(SinkGroup group) {
    String column = Problem.quote(config.cursor().column());
    if (nulls > 0 && onNullCursor.equals("fail")) {
      throw new TidemarkException(
          config.problem(
              ErrorCode.BAD_CURSOR,
              "the cursor " + column + " is NULL in " + config.rows(nulls),
              "give those rows a value, or change 'on_null_cursor'"));
    }
    long loaded = group.position() == null ? 0 : group.position().nulls();
    boolean takes = onNullCursor.equals("load") || (group.watermark() == null && loaded == 0);
    if (!takes && nulls > loaded) {
      warn(
          ErrorCode.NULL_CURSORS,
          "the cursor "
              + column
              + " is NULL in "
              + config.rows(nulls - loaded)
              + " that no run has loaded",
          "give those rows a value above the watermark, or set 'on_null_cursor' to load or skip");
    }
    return takes && nulls > 0;
  }

  /** Makes one slice for each interval. Without intervals, makes a single empty slice. */
  private List<CursorSlice> toSlices(
      List<Interval> intervals, List<SinkGroup> groups, FutureDatedRows futureRows) {
    FloorCalculator floors = new FloorCalculator(config, statistics, upperBounds, warn);
    CursorValue firstTop = intervals.isEmpty() ? null : topOf(intervals.get(0));
    List<ReadPosition> positions =
        groups.stream().map(group -> startingPosition(group, floors, firstTop)).toList();
    List<CursorSlice> slices = new ArrayList<>();
    do {
      boolean isLast = slices.size() + 1 >= intervals.size();
      List<Interval> read = new ArrayList<>();
      List<Interval> remembered = new ArrayList<>();
      CursorValue top = intervals.isEmpty() ? null : topOf(intervals.get(slices.size()));
      if (top != null) {
        Interval interval = intervals.get(slices.size());
        positions =
            positions.stream().map(position -> floors.positionAfter(position, top)).toList();
        Bound lowest = positions.get(0).floor();
        for (ReadPosition position : positions) {
          lowest = Bound.lowest(lowest, position.floor());
        }
        if (slices.isEmpty()) {
          interval = new Interval(Bound.lowest(interval.lower(), lowest), interval.upper());
        }
        read.add(interval);
        remembered.add(interval.and(Interval.from(lowest)));
      }
      if (isLast) {
        read.addAll(futureRows.read());
        remembered.addAll(futureRows.remembered());
        positions = positions.stream().map(futureRows::withCount).toList();
      }
      boolean withNulls = slices.isEmpty() && groups.stream().anyMatch(SinkGroup::takesNulls);
      CursorRange range = new CursorRange(config.cursor(), read, withNulls);
      CursorRange fingerprinted = new CursorRange(config.cursor(), remembered, false);
      slices.add(new CursorSlice(range, fingerprinted, top, positions));
    } while (slices.size() < intervals.size());
    return slices;
  }

  /** A sink group's position before the first slice, with the transactions that are open now. */
  private ReadPosition startingPosition(
      SinkGroup group, FloorCalculator floors, @Nullable CursorValue top) {
    ReadPosition before = group.position();
    return new ReadPosition(
        group.watermark(),
        floors.floorWithLookback(group, top),
        null,
        Map.of(),
        transactions.pins(before, () -> floors.widestPin(group.floor())),
        upperBounds.horizon(),
        before == null ? null : before.crowd(),
        before == null ? 0 : Math.min(before.nulls(), nulls),
        before == null ? 0 : before.futures());
  }

  private void warn(ErrorCode code, String what, String fix) {
    warn.accept(config.problem(code, what, fix));
  }
}
