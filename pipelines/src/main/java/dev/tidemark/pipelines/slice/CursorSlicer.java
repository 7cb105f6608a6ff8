package dev.tidemark.pipelines.slice;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorStatistics;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.cursor.RowVersionCounter;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.core.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the slices of one entity. The order matters: fix the top, list the open transactions, and
 * only then ask anything else. A row at or below the top is then either visible or pinned.
 */
public final class CursorSlicer {
  private final CursorConfig rules;
  private final CursorStatistics axis;
  private final Consumer<Problem> warn;
  private final @Nullable RowVersionCounter versions;
  private final CursorUpperBounds frontier;
  private final OpenTransactions transactions;
  private final String nullRule;
  private final long nulls;

  /** {@code whole} may show rowversions that an open transaction could still undercut. */
  public CursorSlicer(
      CursorConfig rules,
      Source source,
      CursorStatistics whole,
      Clock clock,
      Consumer<Problem> warn) {
    this.rules = rules;
    versions = source.rowVersions(rules.cursor()).orElse(null);
    axis = versions == null ? whole : whole.within(versions.settled());
    this.warn = warn;
    frontier =
        CursorUpperBounds.find(
            rules, axis, () -> source.now().orElseGet(() -> ZonedDateTime.now(clock)));
    transactions = OpenTransactions.await(source);
    nullRule = rules.sync().find(SyncOptions.ON_NULL_CURSOR).orElse("");
    nulls = nullRule.equals("skip") ? 0 : axis.nulls();
  }

  /**
   * Plans up to {@code most} slices.
   *
   * @param stored the entity's own position, then those of any sinks that are ahead of it
   */
  public CursorIncrement plan(List<SinkGroup> stored, Schema schema, int most) {
    Map<String, String> columns = RowHasher.columnsOf(schema);
    CursorValue watermark = stored.get(0).watermark();
    compareWithSource(watermark);
    Interval admitted = rules.admitted(watermark);
    List<SinkGroup> lanes =
        stored.stream().map(lane -> prepare(lane, watermark, admitted, columns)).toList();
    CursorWindows windows = new CursorWindows(rules, axis, frontier.reach());
    List<Interval> intervals = new ArrayList<>();
    Optional<Interval> following = windows.after(watermark);
    for (;
        following.isPresent() && intervals.size() < most;
        following = windows.after(topOf(following.get()))) {
      intervals.add(following.get());
    }
    boolean hasFresh = !intervals.isEmpty();
    Bound start = lanes.get(0).floor();
    for (SinkGroup lane : lanes) {
      start =
          OpenTransactions.lowest(
              Bound.lowest(start, lane.floor()), Stream.ofNullable(lane.always()).toList());
    }
    if (hasFresh) {
      intervals.set(0, new Interval(start, intervals.get(0).upper()));
    } else if (watermark != null) {
      intervals.add(new Interval(start, Bound.including(watermark)).and(frontier.wanted()));
    }
    FutureDatedRows futures =
        FutureDatedRows.find(rules, axis, frontier, following.isEmpty(), lanes, warn);
    List<CursorSlice> slices = cut(intervals, lanes, futures);
    boolean moves =
        hasFresh
            || IntStream.range(0, lanes.size())
                .anyMatch(i -> releases(lanes.get(i), slices.get(0).next().get(i)));
    return new CursorIncrement(
        rules.cursor(), columns, lanes, slices, frontier.reach(), following.isEmpty(), moves);
  }

  private void compareWithSource(@Nullable CursorValue watermark) {
    CursorValue top = frontier.top();
    String entity = rules.input().key().toString();
    if (versions == null) {
      if (watermark != null && top != null && watermark.isAbove(top)) {
        warn.accept(
            rules.problem(
                ErrorCode.SOURCE_BEHIND,
                "the highest cursor of "
                    + entity
                    + " is "
                    + top
                    + ", below the watermark "
                    + watermark,
                "if it was restored or refilled, its new rows are being passed over: go back with "
                    + Problem.command("state", "set", entity, "--value", top.toString())
                    + " and then run 'tidemark verify --repair', or load everything again with "
                    + Problem.command("reset", entity)));
      }
    } else if (watermark != null && watermark.isAbove(versions.last())) {
      throw new TidemarkException(
          rules.problem(
              ErrorCode.BAD_CURSOR,
              "the database of "
                  + entity
                  + " has counted only to the rowversion "
                  + versions.last()
                  + ", below the watermark "
                  + watermark
                  + ", so it was restored or replaced",
              "run with --full-refresh, which loads every row again"));
    } else if (versions.isHeld() && (top == null || !top.isAbove(watermark))) {
      warn.accept(
          rules.problem(
              ErrorCode.HELD_BACK,
              "an open transaction holds the rowversion "
                  + versions.firstOpen()
                  + ", so any rows of "
                  + entity
                  + " that were written since will be loaded once it has ended",
              "if this lasts, find it with DBCC OPENTRAN"));
    }
  }

  /**
   * Whether a first load is due, a transaction that held the floor has ended, or lookback has
   * grown.
   */
  private static boolean releases(SinkGroup lane, ReadPosition next) {
    return lane.position() == null
        || Bound.AS_LOWER.compare(next.floor(), lane.floor()) < 0
        || !next.pins().keySet().containsAll(lane.position().pins().keySet());
  }

  private static @Nullable CursorValue topOf(Interval interval) {
    return interval.upper() == null ? null : interval.upper().value();
  }

  private SinkGroup prepare(
      SinkGroup lane,
      @Nullable CursorValue watermark,
      Interval admitted,
      Map<String, String> columns) {
    ReadPosition position = lane.position();
    Bound floor = lane.watermark() == null ? rules.admitted(null).lower() : lane.floor();
    ReadPosition.LargeTie crowd = position == null ? null : position.crowd();
    if (crowd != null
        && axis.count(Interval.between(crowd.value(), crowd.value())) > crowd.rows()) {
      floor = Bound.including(crowd.value());
      warn.accept(
          rules.problem(
              ErrorCode.OVERLAP_LIMIT,
              "more rows have the cursor "
                  + crowd.value()
                  + " than the "
                  + rules.rows(crowd.rows())
                  + " that were loaded, so all of them are delivered again",
              "raise 'max_overlap_rows' above that number; an append sink now needs its duplicates"
                  + " removed"));
    }
    int versusPlain =
        watermark == null
            ? 0
            : Bound.AS_LOWER.compare(admitted.lower(), Bound.excluding(watermark));
    if (!lane.isComparable(columns)) {
      warn.accept(
          rules.problem(
              ErrorCode.OTHER_COLUMNS,
              "the columns of "
                  + rules.input().key()
                  + " are not read as they were before, so this run cannot tell whether the rows at"
                  + " its watermark have changed",
              "if such a row was added or changed since the last run, load it with "
                  + Problem.command(
                      "run",
                      "--from",
                      String.valueOf(lane.watermark()),
                      "--to",
                      String.valueOf(lane.watermark()))
                  + ", naming the pipeline if there are several"));
    }
    return new SinkGroup(
        position,
        lane.seen(),
        versusPlain > 0 ? Bound.highest(floor, admitted.lower()) : floor,
        takesNulls(lane),
        versusPlain < 0
            ? admitted.and(Interval.upTo(Bound.including(requireNonNull(watermark))))
            : null,
        false);
  }

  private boolean takesNulls(SinkGroup lane) {
    String column = Problem.show(rules.cursor().column());
    if (nulls > 0 && nullRule.equals("fail")) {
      throw new TidemarkException(
          rules.problem(
              ErrorCode.BAD_CURSOR,
              "the cursor " + column + " is NULL in " + rules.rows(nulls),
              "give those rows a value, or change 'on_null_cursor'"));
    }
    long loaded = lane.position() == null ? 0 : lane.position().nulls();
    boolean takes = nullRule.equals("load") || (lane.watermark() == null && loaded == 0);
    if (!takes && nulls > loaded) {
      warn.accept(
          rules.problem(
              ErrorCode.NULL_CURSORS,
              "the cursor "
                  + column
                  + " is NULL in "
                  + rules.rows(nulls - loaded)
                  + " that no run has loaded",
              "give those rows a value above the watermark, or set 'on_null_cursor' to load or"
                  + " skip"));
    }
    return takes && nulls > 0;
  }

  /** One slice for each interval, or one with no interval if there is none. */
  private List<CursorSlice> cut(
      List<Interval> intervals, List<SinkGroup> lanes, FutureDatedRows futures) {
    FloorCalculator floors = new FloorCalculator(rules, axis, frontier, warn);
    List<ReadPosition> positions =
        lanes.stream()
            .map(
                lane -> opening(lane, floors, intervals.isEmpty() ? null : topOf(intervals.get(0))))
            .toList();
    List<CursorSlice> slices = new ArrayList<>();
    do {
      boolean isLast = slices.size() + 1 >= intervals.size();
      List<Interval> read = new ArrayList<>();
      List<Interval> remembered = new ArrayList<>();
      CursorValue top = intervals.isEmpty() ? null : topOf(intervals.get(slices.size()));
      if (top != null) {
        Interval interval = intervals.get(slices.size());
        positions = positions.stream().map(position -> floors.after(position, top)).toList();
        Bound lowest =
            OpenTransactions.lowest(
                positions.get(0).floor(),
                positions.stream().map(position -> Interval.from(position.floor())).toList());
        if (slices.isEmpty()) {
          interval = new Interval(Bound.lowest(interval.lower(), lowest), interval.upper());
        }
        read.add(interval);
        remembered.add(interval.and(Interval.from(lowest)));
      }
      if (isLast) {
        read.addAll(futures.read());
        remembered.addAll(futures.remembered());
        positions = positions.stream().map(futures::count).toList();
      }
      boolean withNulls = slices.isEmpty() && lanes.stream().anyMatch(SinkGroup::takesNulls);
      slices.add(
          new CursorSlice(
              new CursorRange(rules.cursor(), read, withNulls),
              new CursorRange(rules.cursor(), remembered, false),
              top,
              positions));
    } while (slices.size() < intervals.size());
    return slices;
  }

  /** A lane's position with this listing of transactions, before any slice. */
  private ReadPosition opening(SinkGroup lane, FloorCalculator floors, @Nullable CursorValue top) {
    ReadPosition before = lane.position();
    return new ReadPosition(
        lane.watermark(),
        floors.widened(lane, top),
        null,
        Map.of(),
        transactions.pins(before, () -> floors.furthestBack(lane.floor())),
        frontier.horizon(),
        before == null ? null : before.crowd(),
        before == null ? 0 : Math.min(before.nulls(), nulls),
        before == null ? 0 : before.futures());
  }
}
