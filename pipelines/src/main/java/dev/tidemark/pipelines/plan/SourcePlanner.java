package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorStatistics;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.core.type.Column;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.plan.VisibilityValidator.Purpose;
import dev.tidemark.pipelines.slice.CursorConfig;
import dev.tidemark.pipelines.slice.CursorIncrement;
import dev.tidemark.pipelines.slice.CursorSlicer;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.pipelines.slice.RestoreDetector;
import dev.tidemark.pipelines.slice.ScannedCursorStatistics;
import dev.tidemark.pipelines.slice.SinkGroup;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Asks one source what a job needs to know of it, through one connection. */
record SourcePlanner(Job job, FlowInput input, StateValidator continuity, Depth depth) {
  /** How much of a plan is wanted. */
  enum Depth {
    /** Only whether there is anything to do, and in how many splits. */
    PROBE,
    /** All that a job needs. */
    JOB,
    /** The same, with advice on what would make it faster. */
    ADVICE
  }

  /** What came of asking. */
  sealed interface Result {}

  /** An answer with no reading. */
  enum Unplanned implements Result {
    /** The source has no columns to go by. */
    NO_COLUMNS,
    /** A probe has found something new, and looked no further. */
    HAS_WORK
  }

  /**
   * What was found.
   *
   * @param splits for each slice, what the source needs in order to find each split
   */
  record Planned(
      StartingState baseline, ReadPlan reading, List<List<String>> splits, boolean hasWork)
      implements Result {}

  Result take(EntityState stored, Source source) {
    if (input.goesByModifiedTime()) {
      return new FileReadPlanner(this, stored, source.folder().orElseThrow()).take();
    }
    if (input.followsLog()) {
      try (ChangeLog log = job.backends().log(input.read()).orElseThrow()) {
        return new ChangeLogReadPlanner(this, stored, log).take(source);
      }
    }
    Source.Description description = source.describe();
    if (description.columns().size() == 0) {
      description.warnings().forEach(continuity.warn());
      return Unplanned.NO_COLUMNS;
    }
    List<FlowOutput> outputs = job.flow().outputsOf(input);
    SourceProjection layout = SourceProjection.of(input, outputs, description);
    Column cursor = layout.cursor();
    if (cursor == null) {
      StartingState baseline = continuity.ofFull(stored, outputs);
      return divide(
          baseline, layout, null, source, true, visibility(baseline, source, description, layout));
    }
    CursorConfig rules = CursorConfig.of(input, cursor);
    StartingState baseline = continuity.ofIncremental(stored, rules, description.origin(), outputs);
    SourceVisibility visibility = visibility(baseline, source, description, layout);
    CursorIncrement slicing = slice(rules, baseline, layout, source);
    ReadPlan reading = new ReadPlan(input, layout, slicing, 0);
    boolean hasWork = slicing.moves() || !stored.exists() || hasNewRows(reading, slicing, source);
    boolean wantsAll = depth == Depth.ADVICE || baseline.base().position() == null;
    source.advise(rules.cursor()).stream()
        .filter(
            advice ->
                advice.code() == ErrorCode.LATE_COMMITS
                    ? !input.read().sync().options().has(SyncOptions.LOOKBACK)
                    : wantsAll)
        .forEach(continuity.warn());
    if (hasWork && depth != Depth.PROBE && job.request().reload() == null && layout.pushesDown()) {
      new RestoreDetector(rules, slicing.lanes().get(0), layout.scanned(), layout.delivered())
          .check(source, outputs)
          .ifPresent(continuity.warn());
    }
    return divide(baseline, layout, slicing, source, hasWork, visibility);
  }

  /** Checks what the source hides from this user against what it hid from earlier runs. */
  SourceVisibility visibility(
      StartingState baseline,
      Source source,
      Source.Description description,
      SourceProjection layout) {
    List<FlowOutput> outputs = job.flow().outputsOf(input);
    Purpose purpose;
    if (baseline.base().position() != null) {
      purpose = Purpose.INCREMENT;
    } else {
      purpose =
          continuity.wasLoaded(baseline.stored(), outputs)
              ? Purpose.WHOLE_READ
              : Purpose.FIRST_LOAD;
    }
    VisibilityValidator validator =
        new VisibilityValidator(
            continuity.notes(),
            input,
            outputs.get(0),
            purpose,
            job.request().fullRefresh(),
            continuity.warn());
    SourceVisibility visibility = validator.check(source, description, layout);
    if (depth != Depth.ADVICE) {
      validator.remember(visibility);
    }
    return visibility;
  }

  private CursorIncrement slice(
      CursorConfig rules, StartingState baseline, SourceProjection layout, Source source) {
    List<SinkGroup> lanes;
    try (StateStore store = job.backends().state()) {
      lanes =
          baseline.positions().stream()
              .map(
                  position ->
                      SinkGroup.at(
                          position.orElse(null),
                          position.map(ReadPosition::seen).map(baseline.chunks(store)).orElse("")))
              .toList();
    }
    JobRequest.Range reload = job.request().reload();
    if (reload != null) {
      return new RangeReloadPlanner(rules, reload).slicing(layout.delivered(), lanes);
    }
    CursorRange needed =
        source.scansFromBound() && layout.pushesDown()
            ? ScannedCursorStatistics.needed(rules, lanes)
            : null;
    CursorStatistics axis =
        source
            .axis(rules.cursor())
            .filter(own -> layout.pushesDown())
            .orElseGet(
                () ->
                    new ScannedCursorStatistics(
                        rules, values -> layout.readCursor(source, needed, values)));
    return new CursorSlicer(rules, source, axis, job.backends().clock(), continuity.warn())
        .plan(lanes, layout.delivered(), job.request().slices());
  }

  /** Reads the rows between the floor and the watermark, which the overlap limit keeps few. */
  private static boolean hasNewRows(ReadPlan reading, CursorIncrement slicing, Source source) {
    AtomicBoolean found = new AtomicBoolean();
    if (!slicing.slices().get(0).range().isEmpty()) {
      for (String split : source.divide(reading.scan(0), 1, 1).splits()) {
        Increment.RowFilter sieve = slicing.sieve(0, reading.layout().delivered());
        reading.read(
            source,
            0,
            split,
            (batch, file) ->
                found.compareAndSet(
                    false, sieve.apply(batch, file).stream().anyMatch(rows -> rows.rows() > 0)));
      }
    }
    return found.get();
  }

  /** How many splits of each slice can run at once. */
  int workers(int slices) {
    return (job.workers() + slices - 1) / slices;
  }

  /** How many splits each slice has room for. */
  int mostSplits(int slices) {
    return Math.max(1, SinkLoad.MAX_SPLITS / (slices * job.flow().inputs().size()));
  }

  Planned divide(
      StartingState baseline,
      SourceProjection layout,
      @Nullable Increment increment,
      Source source,
      boolean hasWork,
      SourceVisibility visibility) {
    CursorIncrement slicing = increment instanceof CursorIncrement ofCursor ? ofCursor : null;
    ReadPlan reading = new ReadPlan(input, layout, increment, 0);
    int slices = depth == Depth.PROBE && !hasWork ? 0 : reading.slices();
    // Rows that are alike must meet the fingerprints in one split, which only a key can see to.
    boolean remembers =
        slicing != null && slicing.lanes().stream().anyMatch(lane -> !lane.seen().isEmpty());
    int most = remembers && !reading.layout().splitsByKey() ? 1 : mostSplits(reading.slices());
    List<List<String>> splits = new ArrayList<>();
    long rows = 0;
    for (int slice = 0; slice < slices; slice++) {
      boolean isEmpty = slicing != null && slicing.slices().get(slice).range().isEmpty();
      Source.Splits division =
          isEmpty
              ? new Source.Splits(List.of(), 0)
              : source.divide(reading.scan(slice), workers(slices), most);
      splits.add(division.splits());
      rows += division.estimatedRows();
    }
    return new Planned(
        baseline,
        new ReadPlan(input, reading.layout(), increment, rows, visibility),
        splits,
        hasWork);
  }
}
