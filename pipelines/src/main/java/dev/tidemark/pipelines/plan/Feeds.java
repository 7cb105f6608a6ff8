package dev.tidemark.pipelines.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.connector.Audit;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.Strategy;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.log.Change;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Kind;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.flow.Input;
import dev.tidemark.pipelines.flow.Output;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.Party;
import dev.tidemark.pipelines.job.Request;
import dev.tidemark.pipelines.log.LogIncrement;
import dev.tidemark.pipelines.log.Replay;
import dev.tidemark.pipelines.slice.Rules;
import dev.tidemark.sql.Binder;
import dev.tidemark.sql.BoundQuery;
import dev.tidemark.sql.ChangeQuery;
import dev.tidemark.sql.Origin;
import dev.tidemark.sql.Query;
import dev.tidemark.sql.Route;
import dev.tidemark.sql.SliceChecks;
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
final class Feeds {
  private final Job job;
  private final Map<EntityKey, Survey.Found> sources = new LinkedHashMap<>();
  private final List<Baseline> baselines;
  private final Map<String, Ledger> ledgers;
  private final Consumer<Problem> warn;

  Feeds(Job job, List<Survey.Found> found, List<Baseline> baselines, Continuity continuity) {
    this.job = job;
    found.forEach(each -> sources.put(each.reading().input().key(), each));
    this.baselines = baselines;
    ledgers = continuity.ledgers();
    warn = continuity.warn();
  }

  List<Feed> build() {
    Map<List<Object>, List<Output>> groups =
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
    Map<String, Output> checked = new LinkedHashMap<>();
    job.flow().outputs().stream()
        .sorted(
            Comparator.comparing(
                output -> lanesOf(output).values().stream().mapToInt(lane -> lane).sum()))
        .forEach(output -> checked.putIfAbsent(output.query().name(), output));
    List<Feed> feeds = new ArrayList<>();
    groups
        .values()
        .forEach(
            outputs -> feeds.add(feed(outputs, outputs.stream().anyMatch(checked::containsValue))));
    for (Output output : List.copyOf(checked.values())) {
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
                    check -> SliceChecks.columnsOf(check, feed.query().query(), feed.published())));
    return feeds;
  }

  /** Runs a pipeline that has no sink of its own. */
  private Feed forChecks(Query ref, Output through) {
    Map<EntityKey, Integer> lanes = new HashMap<>(lanesOf(through));
    lanes.keySet().retainAll(ref.sources());
    return new Feed(
        binder(ref).bind(null, false), lanes, null, null, null, true, job.run(), List.of());
  }

  private Binder binder(Query query) {
    Map<EntityKey, Schema> inputs = new LinkedHashMap<>();
    Map<EntityKey, Schema> available = new LinkedHashMap<>();
    for (EntityKey entity : query.sources()) {
      inputs.put(entity, source(entity).reading().layout().inputOf(query));
      available.put(entity, source(entity).reading().layout().available());
    }
    return new Binder(query, inputs, available);
  }

  /** Whether it applies the deletes of a change log. */
  private boolean takesDeletes(Output output) {
    return logOf(output) != null && output.write().onDelete() != OnDelete.IGNORE;
  }

  private boolean fills(Output output) {
    return logOf(output) != null && layoutOf(output).fills(output);
  }

  private Layout layoutOf(Output output) {
    return source(output.query().sources().get(0)).reading().layout();
  }

  /** What is read of the log whose changes reach a sink row by row, if there is one. */
  private @Nullable LogIncrement logOf(Output output) {
    return output.query().route() != Route.WHOLE
            && source(output.query().sources().get(0)).reading().increment()
                instanceof LogIncrement log
        ? log
        : null;
  }

  private Map<EntityKey, Integer> lanesOf(Output output) {
    Map<EntityKey, Integer> lanes = new HashMap<>();
    for (Input input : job.flow().incrementsOf(output)) {
      Baseline baseline = source(input.key()).baseline();
      lanes.put(
          input.key(),
          job.request().reload() == null
              ? baseline.laneOf(output.key())
              : Reload.laneOf(output, baseline));
    }
    return lanes;
  }

  private Feed feed(List<Output> outputs, boolean isFirst) {
    Query query = outputs.get(0).query();
    boolean needsOrder =
        outputs.stream()
            .map(Output::write)
            .anyMatch(
                write ->
                    write.strategy() == Strategy.SCD2
                        || (write.strategy() == Strategy.MERGE
                            && !write.options().has(WriteSpec.ORDER_BY)));
    Origin order = orderOf(outputs.get(0)).orElse(null);
    Cursor cursor =
        order == null
            ? null
            : requireNonNull(source(order.entity()).reading().increment()).cursor();
    Cursor text = cursor != null && cursor.type().isText() ? cursor : null;
    BoundQuery bound = binder(query).bind(needsOrder ? order : null, text != null);
    Dating dating =
        order == null || cursor == null || cursor.type().isNumber()
            ? null
            : bound
                .carrierOf(order)
                .map(column -> new Dating(column, cursor, job.run().startedAt()))
                .orElse(null);
    List<Target> targets =
        outputs.stream()
            .map(
                output ->
                    Party.of(output.write())
                        .get(() -> target(output, bound, order, dating != null)))
            .toList();
    return new Feed(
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
  private @Nullable ChangeQuery changes(BoundQuery bound, List<Target> targets) {
    Output first = targets.get(0).output();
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
    return log instanceof Replay ? changes : null;
  }

  /** The cursor, if the query has just one. */
  private Optional<Origin> orderOf(Output output) {
    List<Input> increments = job.flow().incrementsOf(output);
    Column cursor =
        increments.size() == 1 ? source(increments.get(0).key()).reading().layout().cursor() : null;
    return cursor == null
        ? Optional.empty()
        : Optional.of(new Origin(increments.get(0).key(), cursor.name()));
  }

  private Target target(Output output, BoundQuery bound, @Nullable Origin order, boolean hasTimes) {
    WriteSpec write = output.write();
    Ledger ledger = requireNonNull(ledgers.get(output.key()));
    Schema published = bound.output().filter(column -> !column.name().equals(Load.ORDER_COLUMN));
    List<Baseline> feeding =
        baselines.stream().filter(baseline -> baseline.sinks().contains(output.key())).toList();
    List<Baseline> increments =
        feeding.stream().filter(baseline -> baseline.base().track() != null).toList();
    Request.Range range = job.request().reload();
    boolean isFirst =
        range == null
            && (increments.isEmpty() ? feeding : increments)
                .stream().allMatch(baseline -> baseline.isFirstFor(output.key()));
    boolean empties =
        write.strategy() == Strategy.REPLACE
            || (isFirst && write.options().get(WriteSpec.TRUNCATE));
    if (!empties
        && ledger.lastCommit() != null
        && feeding.stream().noneMatch(baseline -> baseline.columnsOf(output.key()).isEmpty())) {
      ColumnChanges.require(output, feeding.get(0), published).ifPresent(warn);
    }
    Load.Reload removal = null;
    if (range != null) {
      Survey.Found found = source(job.flow().incrementsOf(output).get(0).key());
      Rules rules =
          new Rules(found.reading().input(), requireNonNull(found.reading().increment()).cursor());
      removal = new Reload(rules, range).removal(output, bound, found.baseline(), warn);
    }
    List<EntityKey> from = output.query().sources();
    Keys keys =
        new Keys(output, bound, from.size() == 1 ? source(from.get(0)).reading().layout() : null);
    Load.Merge merge = write.strategy().isKeyed() ? merge(keys, published, order) : null;
    boolean isDated = hasTimes && write.strategy() == Strategy.SCD2;
    Load.Tracking tracking = tracking(keys, isDated);
    Schema staged = staged(output, bound, published, merge != null);
    if (logOf(output) instanceof Replay) {
      staged = Change.of(staged);
    } else if (write.strategy() == Strategy.SCD2) {
      staged = staged.plus(Change.TIME);
    }
    return new Target(
        output,
        new Load(job.commitOf(output), ledger.epoch(), staged, merge, empties, removal, tracking),
        empties
            || removal != null
            || (tracking != null && tracking.sweeps())
            || (isFirst && output.isTable() && ledger.lastCommit() == null));
  }

  private Load.@Nullable Tracking tracking(Keys keys, boolean isDated) {
    Output output = keys.output();
    OnDelete onDelete = output.write().onDelete();
    boolean history = output.write().strategy() == Strategy.SCD2;
    LogIncrement log = logOf(output);
    if (log != null) {
      if (takesDeletes(output)) {
        keys.requireFitForDeletes();
      }
      int lane = requireNonNull(lanesOf(output).get(output.query().sources().get(0)));
      return new Load.Tracking(
          onDelete, history, takesDeletes(output) && log.sweeps(lane), log.micros(), false);
    }
    boolean sweeps = onDelete != OnDelete.IGNORE && job.flow().incrementsOf(output).isEmpty();
    return !history && !sweeps
        ? null
        : new Load.Tracking(
            sweeps ? onDelete : OnDelete.IGNORE,
            history,
            sweeps,
            ChronoUnit.MICROS.between(Instant.EPOCH, job.run().startedAt()),
            isDated && !keys.areUniqueAtSource());
  }

  /** The query's columns, then those of {@code audit}, then the one that orders a merge. */
  private Schema staged(Output output, BoundQuery bound, Schema published, boolean merges) {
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
              ? List.of(Audit.LOADED_AT, Audit.RUN_ID, Audit.SOURCE_FILE)
              : List.of(Audit.LOADED_AT, Audit.RUN_ID)) {
        if (published.names().stream().anyMatch(column.name()::equalsIgnoreCase)) {
          throw new TidemarkException(
              Code.BAD_NAMES,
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
          .filter(column -> column.name().equals(Load.ORDER_COLUMN))
          .map(Feed::asStaged)
          .forEach(columns::add);
    }
    return new Schema(columns);
  }

  private Load.Merge merge(Keys keys, Schema published, @Nullable Origin order) {
    Output output = keys.output();
    BoundQuery bound = keys.bound();
    List<String> names = keys.names();
    Optional<String> cursor =
        bound.output().names().contains(Load.ORDER_COLUMN)
            ? Optional.of(Load.ORDER_COLUMN)
            : Optional.ofNullable(order)
                .flatMap(bound::carrierOf)
                .filter(name -> published.get(published.indexOf(name)).kind() != Kind.TEXT);
    List<String> orderBy = keys.named(WriteSpec.ORDER_BY).orElse(cursor.stream().toList());
    // The source's one row for a key is the truth. Otherwise a row that comes later is too, even
    // if a slow clock dated it earlier, unless the user ranks rows or an old range is read again.
    boolean keepsHigher =
        !job.flow().incrementsOf(output).isEmpty()
            && !keys.areUniqueAtSource()
            && (output.write().options().has(WriteSpec.ORDER_BY) || job.request().reload() != null)
            && !orderBy.isEmpty()
            && !orderBy.contains(Load.ORDER_COLUMN);
    return new Load.Merge(names, orderBy, output.write().refusesRepeats(), keepsHigher);
  }

  private Survey.Found source(EntityKey entity) {
    return requireNonNull(sources.get(entity));
  }
}
