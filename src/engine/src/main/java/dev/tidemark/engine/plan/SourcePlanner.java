package dev.tidemark.engine.plan;

import dev.tidemark.engine.cursor.CursorConfig;
import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.CursorSlicer;
import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.RestoreDetector;
import dev.tidemark.engine.cursor.ScannedCursorStatistics;
import dev.tidemark.engine.cursor.SinkGroup;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.plan.VisibilityValidator.Purpose;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Column;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Asks one source what a job needs to know of it, through one connection. */
record SourcePlanner(Job job, FlowInput input, StateValidator stateValidator, Depth depth) {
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
      StartingState starting, ReadPlan readPlan, List<List<String>> splits, boolean hasWork)
      implements Result {}

  Result plan(EntityState stored, Source source) {
    if (input.usesModifiedTime()) {
      return new FileReadPlanner(this, stored, source.folder().orElseThrow()).plan();
    }
    if (input.followsLog()) {
      try (ChangeLog log = job.backends().log(input.read()).orElseThrow()) {
        return new ChangeLogReadPlanner(this, stored, log).plan(source);
      }
    }
    Source.Description description = source.describe();
    if (description.columns().size() == 0) {
      description.warnings().forEach(stateValidator.warn());
      return Unplanned.NO_COLUMNS;
    }
    List<FlowOutput> outputs = job.flow().outputsOf(input);
    SourceProjection projection = SourceProjection.of(connector(), input, outputs, description);
    Column cursor = projection.cursor();
    if (cursor == null) {
      StartingState starting = stateValidator.ofFull(stored, outputs);
      return planSplits(
          starting,
          projection,
          null,
          source,
          true,
          visibility(starting, source, description, projection));
    }
    CursorConfig config = CursorConfig.of(input, cursor);
    StartingState starting =
        stateValidator.ofIncremental(stored, config, description.origin(), outputs);
    SourceVisibility visibility = visibility(starting, source, description, projection);
    CursorIncrement cursorIncrement = slice(config, starting, projection, source);
    boolean hasWork =
        cursorIncrement.changesPosition()
            || !stored.exists()
            || hasNewRows(projection, cursorIncrement, source);
    boolean wantsAll = depth == Depth.ADVICE || starting.base().position() == null;
    source.cursorWarnings(config.cursor()).stream()
        .filter(
            advice ->
                advice.code() == ErrorCode.LATE_COMMITS
                    ? !input.read().sync().options().has(SyncOptions.LOOKBACK)
                    : wantsAll)
        .forEach(stateValidator.warn());
    if (hasWork
        && depth != Depth.PROBE
        && job.request().reload() == null
        && projection.pushesDown()) {
      new RestoreDetector(config, cursorIncrement.groups().get(0), projection)
          .check(source, outputs)
          .ifPresent(stateValidator.warn());
    }
    return planSplits(starting, projection, cursorIncrement, source, hasWork, visibility);
  }

  /** Checks what the source hides from this user against what it hid from earlier runs. */
  SourceVisibility visibility(
      StartingState starting,
      Source source,
      Source.Description description,
      SourceProjection projection) {
    List<FlowOutput> outputs = job.flow().outputsOf(input);
    Purpose purpose;
    if (starting.base().position() != null) {
      purpose = Purpose.INCREMENT;
    } else {
      purpose =
          stateValidator.wasLoaded(starting.stored(), outputs)
              ? Purpose.WHOLE_READ
              : Purpose.FIRST_LOAD;
    }
    VisibilityValidator validator =
        new VisibilityValidator(
            stateValidator.notes(),
            input,
            outputs.get(0),
            purpose,
            job.request().fullRefresh(),
            stateValidator.warn());
    SourceVisibility visibility = validator.check(source, description, projection);
    if (depth != Depth.ADVICE) {
      validator.remember(visibility);
    }
    return visibility;
  }

  private CursorIncrement slice(
      CursorConfig config, StartingState starting, SourceProjection projection, Source source) {
    List<SinkGroup> groups;
    try (StateStore store = job.backends().state()) {
      groups =
          starting.positions().stream()
              .map(
                  position ->
                      SinkGroup.at(
                          position.orElse(null),
                          position.map(ReadPosition::seen).map(starting.chunks(store)).orElse("")))
              .toList();
    }
    JobRequest.Range reload = job.request().reload();
    if (reload != null) {
      return new RangeReloadPlanner(config, reload).cursorIncrement(projection.delivered(), groups);
    }
    CursorRange needed =
        source.scansFromBound() && projection.pushesDown()
            ? ScannedCursorStatistics.needed(config, groups)
            : null;
    CursorStatistics statistics =
        source
            .cursorStatistics(config.cursor())
            .filter(own -> projection.pushesDown())
            .orElseGet(
                () ->
                    new ScannedCursorStatistics(
                        config, values -> projection.readCursor(source, needed, values)));
    return new CursorSlicer(
            config, source, statistics, job.backends().clock(), stateValidator.warn())
        .plan(groups, projection.delivered(), job.request().slices());
  }

  /** Reads the rows between the floor and the watermark, which the overlap limit keeps few. */
  private static boolean hasNewRows(
      SourceProjection projection, CursorIncrement cursorIncrement, Source source) {
    AtomicBoolean found = new AtomicBoolean();
    if (!cursorIncrement.range(0).isEmpty()) {
      Increment.RowFilter filter = cursorIncrement.rowFilter(0, projection.delivered());
      projection.read(
          source,
          cursorIncrement.range(0),
          batch ->
              found.compareAndSet(
                  false, filter.apply(batch, null).stream().anyMatch(rows -> rows.rows() > 0)));
    }
    return found.get();
  }

  ConnectorFactory connector() {
    return job.backends().connector(input.read().connection());
  }

  /** How many splits of each slice can run at once. */
  int workers(int slices) {
    return (job.workers() + slices - 1) / slices;
  }

  /** How many splits each slice has room for. */
  int mostSplits(int slices) {
    return Math.max(1, SinkLoad.MAX_SPLITS / (slices * job.flow().inputs().size()));
  }

  Planned planSplits(
      StartingState starting,
      SourceProjection projection,
      @Nullable Increment increment,
      Source source,
      boolean hasWork,
      SourceVisibility visibility) {
    CursorIncrement cursorIncrement =
        increment instanceof CursorIncrement ofCursor ? ofCursor : null;
    ReadPlan readPlan = new ReadPlan(input, projection, increment, 0);
    // A source with nothing new is still read if another source of the flow has something.
    boolean isUnread = !hasWork && (depth == Depth.PROBE || job.flow().inputs().size() == 1);
    int slices = isUnread ? 0 : readPlan.slices();
    // Rows that are alike must meet the fingerprints in one split, which only a key can see to.
    boolean remembers =
        cursorIncrement != null
            && cursorIncrement.groups().stream().anyMatch(group -> !group.seen().isEmpty());
    int most =
        remembers && !readPlan.projection().splitsByKey() ? 1 : mostSplits(readPlan.slices());
    List<List<String>> splits = new ArrayList<>();
    long rows = 0;
    for (int slice = 0; slice < slices; slice++) {
      boolean isEmpty =
          cursorIncrement != null && cursorIncrement.slices().get(slice).range().isEmpty();
      Source.Splits division =
          isEmpty
              ? new Source.Splits(List.of(), 0)
              : source.split(readPlan.scan(slice), workers(slices), most);
      splits.add(division.ids());
      rows += division.estimatedRows();
    }
    return new Planned(
        starting,
        new ReadPlan(input, readPlan.projection(), increment, rows, visibility),
        splits,
        hasWork);
  }
}
