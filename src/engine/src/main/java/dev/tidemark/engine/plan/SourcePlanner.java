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
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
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
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plans the read of one source: its columns, slices and splits.
 *
 * @param snapshots null if no process can hold a snapshot while the job runs
 */
record SourcePlanner(
    Job job,
    FlowInput input,
    StateValidator stateValidator,
    Depth depth,
    @Nullable SnapshotHolder snapshots) {
  /** How detailed a plan must be. */
  enum Depth {
    /** Only whether there is anything to do, and in how many splits. */
    PROBE,
    /** Only the slices, without their splits. */
    SLICES,
    /** All that a job needs. */
    JOB,
    /** All that a job needs, and performance advice for the user. */
    ADVICE
  }

  /** The result of planning a source. */
  sealed interface Result {}

  /** A result without a read plan. */
  enum Unplanned implements Result {
    /** The source's columns are unknown, as in a folder with no files. */
    NO_COLUMNS,
    /** A probe found new rows, and stopped planning. */
    HAS_WORK
  }

  /**
   * A source with a read plan.
   *
   * @param splits for each slice, the source's identifiers of the splits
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
    List<FlowOutput> outputs = outputs();
    SourceProjection projection = SourceProjection.of(connector(), input, outputs, description);
    Column cursor = projection.cursor();
    if (cursor == null) {
      StartingState starting = stateValidator.ofFull(stored, outputs);
      SourceVisibility visibility = visibility(starting, source, description, projection);
      return planSplits(starting, projection, null, source, true, visibility);
    }
    CursorConfig config = CursorConfig.of(input, cursor);
    StartingState starting =
        stateValidator.ofIncremental(stored, config, description.origin(), outputs);
    SourceVisibility visibility = visibility(starting, source, description, projection);
    CursorIncrement increment = slice(config, starting, projection, source);
    if (catchesUp(starting)) {
      return planSplits(starting, projection, increment.betweenGroups(), source, true, visibility);
    }
    boolean hasWork =
        increment.changesPosition()
            || !stored.exists()
            || hasNewRows(projection, increment, source);
    boolean wantsAll = depth == Depth.ADVICE || starting.base().position() == null;
    boolean hasLookback = input.syncOptions().has(SyncOptions.LOOKBACK);
    source.cursorWarnings(config.cursor()).stream()
        .filter(advice -> advice.code() == ErrorCode.LATE_COMMITS ? !hasLookback : wantsAll)
        .forEach(stateValidator.warn());
    if (hasWork
        && depth != Depth.PROBE
        && job.request().reload() == null
        && projection.pushesDown()) {
      new RestoreDetector(config, increment.groups().get(0), projection)
          .check(source, job.flow())
          .ifPresent(stateValidator.warn());
    }
    return planSplits(starting, projection, increment, source, hasWork, visibility);
  }

  /** Compares the rows and values that the source hides now with those hidden from earlier runs. */
  SourceVisibility visibility(
      StartingState starting,
      Source source,
      Source.Description description,
      SourceProjection projection) {
    Purpose purpose = Purpose.INCREMENT;
    if (starting.base().position() == null) {
      boolean wasLoaded = stateValidator.wasLoaded(starting.stored(), outputs());
      purpose = wasLoaded ? Purpose.WHOLE_READ : Purpose.FIRST_LOAD;
    }
    boolean isRefresh = job.request().fullRefresh();
    LoadMetadata notes = stateValidator.notes();
    VisibilityValidator validator =
        new VisibilityValidator(
            notes,
            input,
            job.flow().refreshCommand(input),
            purpose,
            isRefresh,
            stateValidator.warn());
    SourceVisibility visibility = validator.check(source, description, projection);
    if (depth != Depth.ADVICE) {
      validator.remember(visibility);
    }
    return visibility;
  }

  private CursorIncrement slice(
      CursorConfig config, StartingState starting, SourceProjection projection, Source source) {
    List<SinkGroup> groups = new ArrayList<>();
    try (StateStore store = job.backends().state()) {
      for (Optional<ReadPosition> position : starting.positions()) {
        String seen = position.map(ReadPosition::seen).map(starting.chunks(store)).orElse("");
        groups.add(SinkGroup.at(position.orElse(null), seen));
      }
    }
    JobRequest.Range reload = job.request().reload();
    if (reload != null) {
      return new RangeReloadPlanner(config, reload).increment(projection.delivered(), groups);
    }
    CursorRange needed =
        source.scansFromBound() && projection.pushesDown()
            ? ScannedCursorStatistics.needed(config, groups)
            : null;
    Consumer<Consumer<Vector>> values = each -> projection.readCursor(source, needed, each);
    CursorStatistics statistics =
        source
            .cursorStatistics(config.cursor())
            .filter(own -> projection.pushesDown())
            .orElseGet(() -> new ScannedCursorStatistics(config, values));
    return new CursorSlicer(
            config, source, statistics, job.backends().clock(), stateValidator.warn())
        .plan(groups, projection.delivered(), job.request().slices());
  }

  /** Reads the rows between the floor and the watermark. The overlap limit keeps them few. */
  private static boolean hasNewRows(
      SourceProjection projection, CursorIncrement increment, Source source) {
    AtomicBoolean found = new AtomicBoolean();
    if (!increment.range(0).isEmpty()) {
      Increment.RowFilter filter = increment.rowFilter(0, projection.delivered());
      Predicate<Batch> hasNew = b -> filter.apply(b, null).stream().anyMatch(r -> r.rows() > 0);
      projection.read(source, increment.range(0), b -> found.compareAndSet(false, hasNew.test(b)));
    }
    return found.get();
  }

  /** Whether the job reads only the rows that some sinks lack. See {@link SharedRowsPlanner}. */
  boolean catchesUp(StartingState starting) {
    return job.flow().isExternal() && starting.positions().size() > 1;
  }

  List<FlowOutput> outputs() {
    return job.flow().outputsOf(input);
  }

  ConnectorFactory connector() {
    return job.backends().connector(input.read().connection());
  }

  /** How many splits of each slice can run at once. */
  int workers(int slices) {
    return (job.workers() + slices - 1) / slices;
  }

  /** The most splits that each slice may have. */
  int maxSplits(int slices) {
    return Math.max(1, SinkLoad.MAX_SPLITS / (slices * job.flow().inputs().size()));
  }

  Planned planSplits(
      StartingState starting,
      SourceProjection projection,
      @Nullable Increment increment,
      Source source,
      boolean hasWork,
      SourceVisibility visibility) {

    ReadPlan readPlan = new ReadPlan(input, projection, increment, 0);
    // A source with nothing new is still read if another source of the flow has something.
    boolean isUnread = !hasWork && (depth == Depth.PROBE || job.flow().inputs().size() == 1);
    int slices = isUnread || depth == Depth.SLICES ? 0 : readPlan.slices();
    // Identical rows must be deduplicated in the same split. Without a split key, use one split.
    boolean deduplicates =
        increment instanceof CursorIncrement cursor
            && cursor.groups().stream().anyMatch(group -> !group.fingerprints().isEmpty());
    int maxSplits = deduplicates && !projection.splitsByKey() ? 1 : maxSplits(readPlan.slices());
    // A plan that is only looked at has the splits that a job would have, and holds no snapshot.
    boolean offersSnapshot = depth == Depth.JOB ? snapshots != null : job.environment().attached();
    List<Source.Splits> splits = split(readPlan, source, slices, maxSplits, offersSnapshot);
    String snapshot = null;
    if (snapshots != null && splits.stream().anyMatch(Source.Splits::needSnapshot)) {
      snapshot = snapshots.export(input.read()).orElse(null);
      splits = snapshot == null ? split(readPlan, source, slices, maxSplits, false) : splits;
    }
    long rows = splits.stream().mapToLong(Source.Splits::estimatedRows).sum();
    return new Planned(
        starting,
        new ReadPlan(input, projection, increment, rows, visibility, snapshot),
        splits.stream().map(Source.Splits::ids).toList(),
        hasWork);
  }

  /** Returns the splits of each slice. */
  private List<Source.Splits> split(
      ReadPlan readPlan, Source source, int slices, int maxSplits, boolean offersSnapshot) {
    List<Source.Splits> splits = new ArrayList<>();
    for (int slice = 0; slice < slices; slice++) {
      ScanRequest scan = readPlan.scan(slice);
      boolean isEmpty =
          readPlan.increment() instanceof CursorIncrement cursor && cursor.range(slice).isEmpty();
      splits.add(
          isEmpty
              ? new Source.Splits(List.of(), 0)
              : source.split(
                  offersSnapshot ? scan.offeringSnapshot() : scan, workers(slices), maxSplits));
    }
    return splits;
  }
}
