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
import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Binds each query to its sources' columns, and works out what each sink is asked to do. */
final class WritePlanner {
  private final Job job;
  private final Map<EntityKey, SourcePlanner.Planned> sources = new LinkedHashMap<>();
  private final List<StartingState> startingStates;
  private final Map<String, SinkLedger> ledgers;
  private final Consumer<Problem> warn;

  WritePlanner(
      Job job,
      List<SourcePlanner.Planned> found,
      List<StartingState> startingStates,
      StateValidator stateValidator) {
    this.job = job;
    found.forEach(each -> sources.put(each.readPlan().input().key(), each));
    this.startingStates = startingStates;
    ledgers = stateValidator.ledgers();
    warn = stateValidator.warn();
  }

  List<QueryPlan> build() {
    Map<List<Object>, List<FlowOutput>> groups =
        job.flow().outputs().stream()
            .collect(
                Collectors.groupingBy(
                    output ->
                        List.of(
                            output.query().name(),
                            groupsOf(output),
                            takesDeletes(output),
                            fills(output)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    // The sinks of a pipeline that are furthest behind get every row that the others do.
    Map<String, FlowOutput> checked = new LinkedHashMap<>();
    job.flow().outputs().stream()
        .sorted(
            Comparator.comparing(
                output -> groupsOf(output).values().stream().mapToInt(group -> group).sum()))
        .forEach(output -> checked.putIfAbsent(output.query().name(), output));
    List<QueryPlan> queryPlans = new ArrayList<>();
    groups
        .values()
        .forEach(
            outputs ->
                queryPlans.add(
                    queryPlan(outputs, outputs.stream().anyMatch(checked::containsValue))));
    for (FlowOutput output : List.copyOf(checked.values())) {
      output.query().withRefs().stream()
          .filter(ref -> ref.checksSlices() && checked.putIfAbsent(ref.name(), output) == null)
          .forEach(ref -> queryPlans.add(forChecks(ref, output)));
    }
    queryPlans.forEach(
        queryPlan ->
            queryPlan
                .query()
                .query()
                .checks()
                .forEach(
                    check ->
                        check.columnsAmong(
                            queryPlan.query().published(), queryPlan.query().query().name())));
    return queryPlans;
  }

  /** Runs a pipeline that has no sink of its own. */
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
      inputs.put(entity, source(entity).readPlan().projection().inputOf(query));
      available.put(entity, source(entity).readPlan().projection().available());
    }
    return query.bind(inputs, available, order, alwaysAddOrder);
  }

  /** Whether it applies the deletes of a change log. */
  private boolean takesDeletes(FlowOutput output) {
    return logOf(output) != null && output.write().onDelete() != OnDelete.IGNORE;
  }

  private boolean fills(FlowOutput output) {
    return logOf(output) != null && projectionOf(output).hasOmittedValues(output);
  }

  private SourceProjection projectionOf(FlowOutput output) {
    return source(output.query().sources().get(0)).readPlan().projection();
  }

  /** What is read of the log whose changes reach a sink row by row, if there is one. */
  private @Nullable LogIncrement logOf(FlowOutput output) {
    return output.query().route() != QueryRoute.WHOLE
            && source(output.query().sources().get(0)).readPlan().increment()
                instanceof LogIncrement log
        ? log
        : null;
  }

  private Map<EntityKey, Integer> groupsOf(FlowOutput output) {
    Map<EntityKey, Integer> groups = new HashMap<>();
    for (FlowInput input : job.flow().incrementalInputsOf(output)) {
      StartingState starting = source(input.key()).starting();
      groups.put(
          input.key(),
          job.request().reload() == null
              ? starting.groupOf(output.key())
              : RangeReloadPlanner.groupOf(output, starting));
    }
    return groups;
  }

  private QueryPlan queryPlan(List<FlowOutput> outputs, boolean isFirst) {
    Query query = outputs.get(0).query();
    boolean needsOrder =
        outputs.stream()
            .map(FlowOutput::write)
            .anyMatch(
                write ->
                    write.strategy() == WriteStrategy.SCD2
                        || (write.strategy() == WriteStrategy.MERGE
                            && !write.options().has(WriteSpec.ORDER_BY)));
    ColumnOrigin order = orderOf(outputs.get(0)).orElse(null);
    Cursor cursor =
        order == null
            ? null
            : requireNonNull(source(order.entity()).readPlan().increment()).cursor();
    Cursor text = cursor != null && cursor.type().isText() ? cursor : null;
    BoundQuery bound = bind(query, needsOrder ? order : null, text != null);
    ValidFromAssigner validFrom =
        order == null || cursor == null || cursor.type().isNumber()
            ? null
            : bound
                .outputColumnOf(order)
                .map(column -> new ValidFromAssigner(column, cursor, job.run().startedAt()))
                .orElse(null);
    List<SinkPlan> targets =
        outputs.stream()
            .map(
                output ->
                    FailureContext.of(output.write())
                        .get(() -> target(output, bound, order, validFrom != null)))
            .toList();
    return new QueryPlan(
        bound,
        groupsOf(outputs.get(0)),
        text,
        changes(bound, targets),
        validFrom,
        isFirst && query.checksSlices(),
        job.run(),
        targets);
  }

  /**
   * It is made for a snapshot too, so that SQL which could not take changes is refused before that
   * is loaded.
   */
  private BoundQuery.@Nullable ForChanges changes(BoundQuery bound, List<SinkPlan> targets) {
    FlowOutput first = targets.get(0).output();
    LogIncrement log = logOf(first);
    if (log == null) {
      return null;
    }
    BoundQuery.ForChanges changes =
        bound.forChanges(
            projectionOf(first).scanned().names(),
            takesDeletes(first)
                ? targets.stream()
                    .flatMap(target -> target.load().key().names().stream())
                    .distinct()
                    .toList()
                : List.of(),
            fills(first));
    return log instanceof ChangeIncrement ? changes : null;
  }

  /** The cursor, if the query has just one. */
  private Optional<ColumnOrigin> orderOf(FlowOutput output) {
    List<FlowInput> increments = job.flow().incrementalInputsOf(output);
    Column cursor =
        increments.size() == 1
            ? source(increments.get(0).key()).readPlan().projection().cursor()
            : null;
    return cursor == null
        ? Optional.empty()
        : Optional.of(new ColumnOrigin(increments.get(0).key(), cursor.name()));
  }

  private SinkPlan target(
      FlowOutput output, BoundQuery bound, @Nullable ColumnOrigin order, boolean hasTimes) {
    WriteSpec write = output.write();
    SinkLedger ledger = requireNonNull(ledgers.get(output.key()));
    Schema published = bound.published();
    List<StartingState> feeding =
        startingStates.stream()
            .filter(starting -> starting.sinks().contains(output.key()))
            .toList();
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
      ColumnChangeValidator.require(output, feeding.get(0), published).ifPresent(warn);
    }
    SinkLoad.Reload removal = null;
    if (range != null) {
      SourcePlanner.Planned found = source(job.flow().incrementalInputsOf(output).get(0).key());
      CursorConfig config =
          new CursorConfig(
              found.readPlan().input(), requireNonNull(found.readPlan().increment()).cursor());
      removal =
          new RangeReloadPlanner(config, range).removal(output, bound, found.starting(), warn);
    }
    List<EntityKey> from = output.query().sources();
    MergeKeyResolver keys =
        new MergeKeyResolver(
            output, bound, from.size() == 1 ? source(from.get(0)).readPlan().projection() : null);
    SinkLoad.Merge merge = write.strategy().isKeyed() ? merge(keys, published, order) : null;
    boolean isDated = hasTimes && write.strategy() == WriteStrategy.SCD2;
    SinkLoad.Tracking tracking = tracking(keys, isDated);
    Schema staged = staged(output, bound, published, merge != null);
    if (logOf(output) instanceof ChangeIncrement) {
      staged = ChangeKind.withChangeColumns(staged);
    } else if (write.strategy() == WriteStrategy.SCD2) {
      staged = staged.plus(ChangeKind.TIME);
    }
    return new SinkPlan(
        output,
        new SinkLoad(
            job.commitOf(output), ledger.epoch(), staged, merge, empties, removal, tracking),
        empties
            || removal != null
            || (tracking != null && tracking.sweeps())
            || (isFirst && output.has(Capability.TARGET_SCHEMA) && ledger.lastCommit() == null));
  }

  private SinkLoad.@Nullable Tracking tracking(MergeKeyResolver keys, boolean isDated) {
    FlowOutput output = keys.output();
    OnDelete onDelete = output.write().onDelete();
    boolean history = output.write().strategy() == WriteStrategy.SCD2;
    LogIncrement log = logOf(output);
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
    return !history && !sweeps
        ? null
        : new SinkLoad.Tracking(
            sweeps ? onDelete : OnDelete.IGNORE,
            history,
            sweeps,
            ChronoUnit.MICROS.between(Instant.EPOCH, job.run().startedAt()),
            isDated && !keys.areUniqueAtSource());
  }

  /** The query's columns, then those of {@code audit}, then the one that orders a merge. */
  private Schema staged(FlowOutput output, BoundQuery bound, Schema published, boolean merges) {
    List<Column> columns = new ArrayList<>(published.columns());
    if (output.write().options().get(WriteSpec.AUDIT)) {
      boolean fromFiles =
          job.flow().inputs().stream()
              .anyMatch(
                  input ->
                      output.reads(input.key())
                          && input.read().connection().has(Capability.READS_FILES));
      for (Column column :
          fromFiles
              ? List.of(AuditColumns.LOADED_AT, AuditColumns.RUN_ID, AuditColumns.SOURCE_FILE)
              : List.of(AuditColumns.LOADED_AT, AuditColumns.RUN_ID)) {
        if (published.names().stream().anyMatch(column.name()::equalsIgnoreCase)) {
          throw new TidemarkException(
              ErrorCode.BAD_NAMES,
              "'audit' adds "
                  + Problem.quote(column.name())
                  + " to "
                  + output.key()
                  + ", but the query has a column of that name",
              output.write().options().placeOf(WriteSpec.AUDIT),
              "rename that one with AS, or leave it out with EXCLUDE");
        }
        columns.add(column);
      }
    }
    if (merges) {
      bound.output().columns().stream()
          .filter(column -> column.name().equals(SinkLoad.ORDER_COLUMN))
          .map(QueryPlan::asStaged)
          .forEach(columns::add);
    }
    return new Schema(columns);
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
    // The source's one row for a key is the truth. Otherwise a row that comes later is too, even
    // if a slow clock dated it earlier, unless the user ranks rows or an old range is read again.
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
}
