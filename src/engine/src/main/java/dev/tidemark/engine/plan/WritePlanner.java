package dev.tidemark.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.cursor.CursorConfig;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.log.LogIncrement;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.ExternalQuery;
import dev.tidemark.engine.query.Query;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Binds each query to the columns of its sources, and plans the load of each sink. */
final class WritePlanner {
  private final Job job;
  private final Map<EntityKey, SourcePlanner.Planned> sources = new LinkedHashMap<>();
  private final List<StartingState> startingStates;
  private final Map<String, SinkLedger> ledgers;
  private final Consumer<Problem> warn;

  WritePlanner(
      Job job,
      List<SourcePlanner.Planned> planned,
      List<StartingState> startingStates,
      StateValidator stateValidator) {
    this.job = job;
    planned.forEach(each -> sources.put(each.readPlan().entity(), each));
    this.startingStates = startingStates;
    ledgers = stateValidator.ledgers();
    warn = stateValidator.warn();
  }

  List<QueryPlan> build() {
    if (job.flow().outputs().isEmpty()) {
      return List.of(withoutSinks());
    }
    // Sinks share a query plan if they need the same rows in the same form.
    Map<List<Object>, List<FlowOutput>> sharing = new LinkedHashMap<>();
    for (FlowOutput out : job.flow().outputs()) {
      List<Object> key =
          List.of(out.pipeline(), groupsOf(out), takesDeletes(out), fillsOmitted(out), isFeed(out));
      sharing.computeIfAbsent(key, absent -> new ArrayList<>()).add(out);
    }
    // Checks run on the rows for the sink that is furthest behind, which gets all the new rows.
    Map<String, FlowOutput> checked = new LinkedHashMap<>();
    job.flow().outputs().stream()
        .sorted(
            Comparator.comparing(out -> groupsOf(out).values().stream().reduce(0, Integer::sum)))
        .forEach(output -> checked.putIfAbsent(output.pipeline(), output));
    List<QueryPlan> queryPlans = new ArrayList<>();
    for (List<FlowOutput> outputs : sharing.values()) {
      queryPlans.add(queryPlan(outputs, outputs.stream().anyMatch(checked::containsValue)));
    }
    for (FlowOutput output : List.copyOf(checked.values())) {
      for (Query ref : output.query().withRefs()) {
        if (ref.checksSlices() && checked.putIfAbsent(ref.name(), output) == null) {
          queryPlans.add(forChecks(ref, output));
        }
      }
    }
    for (QueryPlan plan : queryPlans) {
      Query query = plan.query().query();
      query.checks().forEach(check -> check.columnsAmong(plan.query().published(), query.name()));
    }
    return queryPlans;
  }

  /** Plans a user's Beam pipeline that writes only through Beam's own transforms. */
  private QueryPlan withoutSinks() {
    EntityKey entity = job.flow().inputs().get(0).key();
    Schema columns = readPlan(entity).projection().available();
    BoundQuery bound = bind(ExternalQuery.of(entity, List.of(entity), columns), null, false);
    return new QueryPlan(bound, Map.of(), null, null, null, false, job.run(), List.of());
  }

  /** Plans a pipeline that has no sink of its own, only to run its checks. */
  private QueryPlan forChecks(Query ref, FlowOutput through) {
    Map<EntityKey, Integer> groups = new HashMap<>(groupsOf(through));
    groups.keySet().retainAll(ref.sources());
    return new QueryPlan(
        bind(ref, null, false), groups, null, null, null, true, job.run(), List.of());
  }

  private BoundQuery bind(Query query, @Nullable ColumnOrigin order, boolean alwaysAddOrder) {
    Map<EntityKey, Schema> inputs = new LinkedHashMap<>();
    Map<EntityKey, Schema> available = new LinkedHashMap<>();
    for (EntityKey entity : query.sources()) {
      inputs.put(entity, readPlan(entity).projection().inputOf(query));
      available.put(entity, readPlan(entity).projection().available());
    }
    return query.bind(inputs, available, order, alwaysAddOrder);
  }

  /** Whether the sink applies the deletes of a change log. */
  private boolean takesDeletes(FlowOutput output) {
    return logOf(output) != null && output.write().onDelete() != OnDelete.IGNORE;
  }

  private boolean fillsOmitted(FlowOutput output) {
    return logOf(output) != null
        && !isFeed(output)
        && projectionOf(output).hasOmittedValues(output);
  }

  private boolean isFeed(FlowOutput output) {
    return output.appends() && logOf(output) != null;
  }

  private SourceProjection projectionOf(FlowOutput output) {
    return readPlan(output.query().sources().get(0)).projection();
  }

  /** The change log increment that a sink receives through row-wise SQL, if there is one. */
  private @Nullable LogIncrement logOf(FlowOutput output) {
    return output.isRowWise()
            && readPlan(output.query().sources().get(0)).increment() instanceof LogIncrement log
        ? log
        : null;
  }

  private Map<EntityKey, Integer> groupsOf(FlowOutput output) {
    Map<EntityKey, Integer> groups = new HashMap<>();
    for (FlowInput input : job.flow().incrementalInputsOf(output)) {
      StartingState starting = source(input.key()).starting();
      int group =
          job.request().reload() == null
              ? starting.groupOf(output.key())
              : RangeReloadPlanner.groupOf(output, starting);
      groups.put(input.key(), group);
    }
    return groups;
  }

  private QueryPlan queryPlan(List<FlowOutput> outputs, boolean runsChecks) {
    Query query = outputs.get(0).query();
    boolean needsOrder = outputs.stream().map(FlowOutput::write).anyMatch(WritePlanner::needsOrder);
    ColumnOrigin order = orderOf(outputs.get(0));
    Cursor cursor =
        order == null ? null : requireNonNull(readPlan(order.entity()).increment()).cursor();
    Cursor textCursor = cursor != null && cursor.type().isText() ? cursor : null;
    BoundQuery bound = bind(query, needsOrder ? order : null, textCursor != null);
    ValidFromAssigner validFrom =
        order == null || cursor == null || cursor.type().isNumber()
            ? null
            : bound
                .outputColumnOf(order)
                .map(column -> new ValidFromAssigner(column, cursor, job.run().startedAt()))
                .orElse(null);
    List<SinkPlan> sinks = new ArrayList<>();
    for (FlowOutput output : outputs) {
      FailureContext context = FailureContext.of(output.write());
      sinks.add(context.get(() -> sinkPlan(output, bound, order, validFrom != null)));
    }
    Map<EntityKey, Integer> groups = groupsOf(outputs.get(0));
    boolean isChecked = runsChecks && query.checksSlices();
    return new QueryPlan(
        bound, groups, textCursor, changes(bound, sinks), validFrom, isChecked, job.run(), sinks);
  }

  /** Whether the cursor decides the order of rows with the same key. */
  private static boolean needsOrder(WriteSpec write) {
    return write.strategy() == WriteStrategy.SCD2
        || (write.strategy() == WriteStrategy.MERGE && !write.options().has(WriteSpec.ORDER_BY));
  }

  /**
   * Binds the query for log changes. This is also done for a snapshot, so that SQL which cannot
   * process changes is refused before the snapshot is loaded.
   */
  private BoundQuery.@Nullable ForChanges changes(BoundQuery bound, List<SinkPlan> sinks) {
    FlowOutput first = sinks.get(0).output();
    LogIncrement log = logOf(first);
    if (log == null) {
      return null;
    }
    List<String> keys =
        sinks.stream().flatMap(sink -> sink.load().key().names().stream()).distinct().toList();
    List<String> logged = projectionOf(first).scanned().names();
    List<String> ofDeletes = takesDeletes(first) ? keys : List.of();
    if (isFeed(first)) {
      ofDeletes = new MergeKeyResolver(first, bound, projectionOf(first)).ofFeed();
    }
    BoundQuery.ForChanges changes = bound.forChanges(logged, ofDeletes, fillsOmitted(first));
    return log instanceof ChangeIncrement ? changes : null;
  }

  /** Returns the cursor column, if the query has exactly one incremental source. */
  private @Nullable ColumnOrigin orderOf(FlowOutput output) {
    List<FlowInput> inputs = job.flow().incrementalInputsOf(output);
    Column cursor = inputs.size() == 1 ? readPlan(inputs.get(0).key()).projection().cursor() : null;
    return cursor == null ? null : new ColumnOrigin(inputs.get(0).key(), cursor.name());
  }

  private SinkPlan sinkPlan(
      FlowOutput output, BoundQuery bound, @Nullable ColumnOrigin order, boolean hasTimes) {
    WriteSpec write = output.write();
    SinkLedger ledger = requireNonNull(ledgers.get(output.key()));
    Schema published = bound.published();
    List<StartingState> feeding =
        startingStates.stream().filter(state -> state.sinks().contains(output.key())).toList();
    List<StartingState> increments =
        feeding.stream().filter(starting -> starting.base().track() != null).toList();
    JobRequest.Range range = job.request().reload();
    boolean isFirst =
        range == null
            && (increments.isEmpty() ? feeding : increments)
                .stream().allMatch(starting -> starting.isFirstLoadOf(output.key()));
    boolean empties =
        write.strategy() == WriteStrategy.REPLACE
            || (isFirst && write.options().get(WriteSpec.TRUNCATE));
    if (!empties
        && ledger.lastCommit() != null
        && feeding.stream().noneMatch(starting -> starting.columnsOf(output.key()).isEmpty())) {
      Schema columns = isFeed(output) ? ChangeFeed.withColumns(published, output) : published;
      ColumnChangeValidator.require(output, feeding.get(0), columns).ifPresent(warn);
    }
    SinkLoad.Reload removal = null;
    if (range != null) {
      SourcePlanner.Planned planned = source(job.flow().incrementalInputsOf(output).get(0).key());
      CursorConfig config =
          new CursorConfig(
              planned.readPlan().input(), requireNonNull(planned.readPlan().increment()).cursor());
      removal =
          new RangeReloadPlanner(config, range).removal(output, bound, planned.starting(), warn);
    }
    SourceProjection projection =
        output.query().sources().size() == 1 ? projectionOf(output) : null;
    MergeKeyResolver keys = new MergeKeyResolver(output, bound, projection);
    SinkLoad.Merge merge = write.strategy().isKeyed() ? merge(keys, published, order) : null;
    boolean isDated = hasTimes && write.strategy() == WriteStrategy.SCD2;
    SinkLoad.Tracking tracking = tracking(keys, isDated);
    Schema staged = StagedColumns.of(job.flow(), output, bound, merge != null);
    ChangeFeed feed = null;
    if (isFeed(output)) {
      feed =
          ChangeFeed.of(
              requireNonNull(logOf(output)),
              requireNonNull(groupsOf(output).get(output.query().sources().get(0))),
              ledger.lastCommit() != null && !empties);
      staged = ChangeFeed.withColumns(staged, output);
    } else if (logOf(output) instanceof ChangeIncrement) {
      staged = ChangeKind.withChangeColumns(staged);
    } else if (write.strategy() == WriteStrategy.SCD2) {
      staged = staged.plus(ChangeKind.TIME);
    }
    boolean deletes = empties || removal != null || (tracking != null && tracking.sweeps());
    boolean createsTable =
        isFirst && output.has(Capability.TARGET_SCHEMA) && ledger.lastCommit() == null;
    SinkLoad load =
        new SinkLoad(
            job.commitOf(output),
            ledger.epoch(),
            staged,
            merge,
            empties,
            removal,
            tracking,
            ConstraintMapper.of(output, bound));
    return new SinkPlan(output, load, deletes || createsTable, feed);
  }

  private SinkLoad.@Nullable Tracking tracking(MergeKeyResolver keys, boolean isDated) {
    FlowOutput output = keys.output();
    OnDelete onDelete = output.write().onDelete();
    boolean history = output.write().strategy() == WriteStrategy.SCD2;
    LogIncrement log = logOf(output);
    if (isFeed(output)) {
      return null;
    }
    if (log != null) {
      if (takesDeletes(output)) {
        keys.requireFitForDeletes();
      }
      int group = requireNonNull(groupsOf(output).get(output.query().sources().get(0)));
      return new SinkLoad.Tracking(
          onDelete, history, takesDeletes(output) && log.sweeps(group), log.micros(), false);
    }
    boolean sweeps =
        onDelete != OnDelete.IGNORE && job.flow().incrementalInputsOf(output).isEmpty();
    if (!history && !sweeps) {
      return null;
    }
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, job.run().startedAt());
    boolean replays = isDated && !keys.areUniqueAtSource();
    return new SinkLoad.Tracking(
        sweeps ? onDelete : OnDelete.IGNORE, history, sweeps, micros, replays);
  }

  private SinkLoad.Merge merge(
      MergeKeyResolver keys, Schema published, @Nullable ColumnOrigin order) {
    FlowOutput output = keys.output();
    BoundQuery bound = keys.bound();
    List<String> names = keys.names();
    Optional<String> cursor =
        bound.output().names().contains(SinkLoad.ORDER_COLUMN)
            ? Optional.of(SinkLoad.ORDER_COLUMN)
            : Optional.ofNullable(order)
                .flatMap(bound::outputColumnOf)
                .filter(name -> published.get(published.indexOf(name)).kind() != TypeKind.TEXT);
    List<String> orderBy = keys.named(WriteSpec.ORDER_BY).orElse(cursor.stream().toList());
    // Normally an incoming row replaces the target's row, even if a slow clock gave it a lower
    // cursor. The target keeps a higher row only if the source can have several rows for a key, and
    // the user set order_by or is loading an old range again.
    boolean keepsHigher =
        !job.flow().incrementalInputsOf(output).isEmpty()
            && !keys.areUniqueAtSource()
            && (output.write().options().has(WriteSpec.ORDER_BY) || job.request().reload() != null)
            && !orderBy.isEmpty()
            && !orderBy.contains(SinkLoad.ORDER_COLUMN);
    return new SinkLoad.Merge(names, orderBy, output.write().refusesDuplicates(), keepsHigher);
  }

  private SourcePlanner.Planned source(EntityKey entity) {
    return requireNonNull(sources.get(entity));
  }

  private ReadPlan readPlan(EntityKey entity) {
    return source(entity).readPlan();
  }
}
