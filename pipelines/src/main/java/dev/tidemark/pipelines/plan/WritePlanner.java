package dev.tidemark.pipelines.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.connector.AuditColumns;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.SinkLedger;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeKind;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.log.ChangeIncrement;
import dev.tidemark.pipelines.log.LogIncrement;
import dev.tidemark.pipelines.slice.CursorConfig;
import dev.tidemark.sql.BoundQuery;
import dev.tidemark.sql.ChangeQuery;
import dev.tidemark.sql.ColumnOrigin;
import dev.tidemark.sql.DataCheckRunner;
import dev.tidemark.sql.Query;
import dev.tidemark.sql.QueryBinder;
import dev.tidemark.sql.QueryRoute;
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
  private final List<StartingState> baselines;
  private final Map<String, SinkLedger> ledgers;
  private final Consumer<Problem> warn;

  WritePlanner(
      Job job,
      List<SourcePlanner.Planned> found,
      List<StartingState> baselines,
      StateValidator continuity) {
    this.job = job;
    found.forEach(each -> sources.put(each.reading().input().key(), each));
    this.baselines = baselines;
    ledgers = continuity.ledgers();
    warn = continuity.warn();
  }

  List<QueryPlan> build() {
    Map<List<Object>, List<FlowOutput>> groups =
        job.flow().outputs().stream()
            .collect(
                Collectors.groupingBy(
                    output ->
                        List.of(
                            output.query().name(),
                            lanesOf(output),
                            takesDeletes(output),
                            fills(output)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    // The sinks of a pipeline that are furthest behind get every row that the others do.
    Map<String, FlowOutput> checked = new LinkedHashMap<>();
    job.flow().outputs().stream()
        .sorted(
            Comparator.comparing(
                output -> lanesOf(output).values().stream().mapToInt(lane -> lane).sum()))
        .forEach(output -> checked.putIfAbsent(output.query().name(), output));
    List<QueryPlan> feeds = new ArrayList<>();
    groups
        .values()
        .forEach(
            outputs -> feeds.add(feed(outputs, outputs.stream().anyMatch(checked::containsValue))));
    for (FlowOutput output : List.copyOf(checked.values())) {
      output.query().refs().stream()
          .filter(ref -> ref.checksSlices() && checked.putIfAbsent(ref.name(), output) == null)
          .forEach(ref -> feeds.add(forChecks(ref, output)));
    }
    feeds.forEach(
        feed ->
            feed.query()
                .query()
                .checks()
                .forEach(
                    check ->
                        DataCheckRunner.columnsOf(check, feed.query().query(), feed.published())));
    return feeds;
  }

  /** Runs a pipeline that has no sink of its own. */
  private QueryPlan forChecks(Query ref, FlowOutput through) {
    Map<EntityKey, Integer> lanes = new HashMap<>(lanesOf(through));
    lanes.keySet().retainAll(ref.sources());
    return new QueryPlan(
        binder(ref).bind(null, false), lanes, null, null, null, true, job.run(), List.of());
  }

  private QueryBinder binder(Query query) {
    Map<EntityKey, Schema> inputs = new LinkedHashMap<>();
    Map<EntityKey, Schema> available = new LinkedHashMap<>();
    for (EntityKey entity : query.sources()) {
      inputs.put(entity, source(entity).reading().layout().inputOf(query));
      available.put(entity, source(entity).reading().layout().available());
    }
    return new QueryBinder(query, inputs, available);
  }

  /** Whether it applies the deletes of a change log. */
  private boolean takesDeletes(FlowOutput output) {
    return logOf(output) != null && output.write().onDelete() != OnDelete.IGNORE;
  }

  private boolean fills(FlowOutput output) {
    return logOf(output) != null && layoutOf(output).fills(output);
  }

  private SourceProjection layoutOf(FlowOutput output) {
    return source(output.query().sources().get(0)).reading().layout();
  }

  /** What is read of the log whose changes reach a sink row by row, if there is one. */
  private @Nullable LogIncrement logOf(FlowOutput output) {
    return output.query().route() != QueryRoute.WHOLE
            && source(output.query().sources().get(0)).reading().increment()
                instanceof LogIncrement log
        ? log
        : null;
  }

  private Map<EntityKey, Integer> lanesOf(FlowOutput output) {
    Map<EntityKey, Integer> lanes = new HashMap<>();
    for (FlowInput input : job.flow().incrementsOf(output)) {
      StartingState baseline = source(input.key()).baseline();
      lanes.put(
          input.key(),
          job.request().reload() == null
              ? baseline.laneOf(output.key())
              : RangeReloadPlanner.laneOf(output, baseline));
    }
    return lanes;
  }

  private QueryPlan feed(List<FlowOutput> outputs, boolean isFirst) {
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
            : requireNonNull(source(order.entity()).reading().increment()).cursor();
    Cursor text = cursor != null && cursor.type().isText() ? cursor : null;
    BoundQuery bound = binder(query).bind(needsOrder ? order : null, text != null);
    ValidFromAssigner dating =
        order == null || cursor == null || cursor.type().isNumber()
            ? null
            : bound
                .carrierOf(order)
                .map(column -> new ValidFromAssigner(column, cursor, job.run().startedAt()))
                .orElse(null);
    List<SinkPlan> targets =
        outputs.stream()
            .map(
                output ->
                    FailureContext.of(output.write())
                        .get(() -> target(output, bound, order, dating != null)))
            .toList();
    return new QueryPlan(
        bound,
        lanesOf(outputs.get(0)),
        text,
        changes(bound, targets),
        dating,
        isFirst && query.checksSlices(),
        job.run(),
        targets);
  }

  /**
   * It is made for a snapshot too, so that SQL which could not take changes is refused before that
   * is loaded.
   */
  private @Nullable ChangeQuery changes(BoundQuery bound, List<SinkPlan> targets) {
    FlowOutput first = targets.get(0).output();
    LogIncrement log = logOf(first);
    if (log == null) {
      return null;
    }
    ChangeQuery changes =
        ChangeQuery.of(
            bound,
            layoutOf(first).scanned().names(),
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
    List<FlowInput> increments = job.flow().incrementsOf(output);
    Column cursor =
        increments.size() == 1 ? source(increments.get(0).key()).reading().layout().cursor() : null;
    return cursor == null
        ? Optional.empty()
        : Optional.of(new ColumnOrigin(increments.get(0).key(), cursor.name()));
  }

  private SinkPlan target(
      FlowOutput output, BoundQuery bound, @Nullable ColumnOrigin order, boolean hasTimes) {
    WriteSpec write = output.write();
    SinkLedger ledger = requireNonNull(ledgers.get(output.key()));
    Schema published =
        bound.output().filter(column -> !column.name().equals(SinkLoad.ORDER_COLUMN));
    List<StartingState> feeding =
        baselines.stream().filter(baseline -> baseline.sinks().contains(output.key())).toList();
    List<StartingState> increments =
        feeding.stream().filter(baseline -> baseline.base().track() != null).toList();
    JobRequest.Range range = job.request().reload();
    boolean isFirst =
        range == null
            && (increments.isEmpty() ? feeding : increments)
                .stream().allMatch(baseline -> baseline.isFirstFor(output.key()));
    boolean empties =
        write.strategy() == WriteStrategy.REPLACE
            || (isFirst && write.options().get(WriteSpec.TRUNCATE));
    if (!empties
        && ledger.lastCommit() != null
        && feeding.stream().noneMatch(baseline -> baseline.columnsOf(output.key()).isEmpty())) {
      ColumnChangeValidator.require(output, feeding.get(0), published).ifPresent(warn);
    }
    SinkLoad.Reload removal = null;
    if (range != null) {
      SourcePlanner.Planned found = source(job.flow().incrementsOf(output).get(0).key());
      CursorConfig rules =
          new CursorConfig(
              found.reading().input(), requireNonNull(found.reading().increment()).cursor());
      removal = new RangeReloadPlanner(rules, range).removal(output, bound, found.baseline(), warn);
    }
    List<EntityKey> from = output.query().sources();
    MergeKeyResolver keys =
        new MergeKeyResolver(
            output, bound, from.size() == 1 ? source(from.get(0)).reading().layout() : null);
    SinkLoad.Merge merge = write.strategy().isKeyed() ? merge(keys, published, order) : null;
    boolean isDated = hasTimes && write.strategy() == WriteStrategy.SCD2;
    SinkLoad.Tracking tracking = tracking(keys, isDated);
    Schema staged = staged(output, bound, published, merge != null);
    if (logOf(output) instanceof ChangeIncrement) {
      staged = ChangeKind.of(staged);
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
            || (isFirst && output.isTable() && ledger.lastCommit() == null));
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
      int lane = requireNonNull(lanesOf(output).get(output.query().sources().get(0)));
      return new SinkLoad.Tracking(
          onDelete, history, takesDeletes(output) && log.sweeps(lane), log.micros(), false);
    }
    boolean sweeps = onDelete != OnDelete.IGNORE && job.flow().incrementsOf(output).isEmpty();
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
          output.query().sources().stream()
              .anyMatch(
                  entity ->
                      !Connectors.of(source(entity).reading().input().read().connection())
                          .writesTables());
      for (Column column :
          fromFiles
              ? List.of(AuditColumns.LOADED_AT, AuditColumns.RUN_ID, AuditColumns.SOURCE_FILE)
              : List.of(AuditColumns.LOADED_AT, AuditColumns.RUN_ID)) {
        if (published.names().stream().anyMatch(column.name()::equalsIgnoreCase)) {
          throw new TidemarkException(
              ErrorCode.BAD_NAMES,
              "'audit' adds "
                  + Problem.show(column.name())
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
                .flatMap(bound::carrierOf)
                .filter(name -> published.get(published.indexOf(name)).kind() != TypeKind.TEXT);
    List<String> orderBy = keys.named(WriteSpec.ORDER_BY).orElse(cursor.stream().toList());
    // The source's one row for a key is the truth. Otherwise a row that comes later is too, even
    // if a slow clock dated it earlier, unless the user ranks rows or an old range is read again.
    boolean keepsHigher =
        !job.flow().incrementsOf(output).isEmpty()
            && !keys.areUniqueAtSource()
            && (output.write().options().has(WriteSpec.ORDER_BY) || job.request().reload() != null)
            && !orderBy.isEmpty()
            && !orderBy.contains(SinkLoad.ORDER_COLUMN);
    return new SinkLoad.Merge(names, orderBy, output.write().refusesRepeats(), keepsHigher);
  }

  private SourcePlanner.Planned source(EntityKey entity) {
    return requireNonNull(sources.get(entity));
  }
}
