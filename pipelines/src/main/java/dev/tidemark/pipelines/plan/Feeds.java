package dev.tidemark.pipelines.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.Audit;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.Strategy;
import dev.tidemark.core.cursor.Cursor;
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
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.pipelines.slice.Rules;
import dev.tidemark.sql.Binder;
import dev.tidemark.sql.BoundQuery;
import dev.tidemark.sql.Origin;
import dev.tidemark.sql.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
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
                    output -> List.of(output.query().name(), lanesOf(output)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return groups.values().stream().map(this::feed).toList();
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

  private Feed feed(List<Output> outputs) {
    Query query = outputs.get(0).query();
    Map<EntityKey, Schema> inputs = new LinkedHashMap<>();
    Map<EntityKey, Schema> available = new LinkedHashMap<>();
    for (EntityKey entity : query.sources()) {
      inputs.put(entity, source(entity).reading().layout().inputOf(query));
      available.put(entity, source(entity).reading().layout().available());
    }
    boolean needsOrder =
        outputs.stream()
            .map(Output::write)
            .anyMatch(
                write ->
                    write.strategy() == Strategy.MERGE && !write.options().has(WriteSpec.ORDER_BY));
    Origin order = orderOf(outputs.get(0)).orElse(null);
    Cursor text =
        order == null
            ? null
            : Optional.ofNullable(source(order.entity()).reading().increment())
                .map(Increment::cursor)
                .filter(cursor -> cursor.type().isText())
                .orElse(null);
    BoundQuery bound =
        new Binder(query, inputs, available).bind(needsOrder ? order : null, text != null);
    return new Feed(
        bound,
        lanesOf(outputs.get(0)),
        text,
        job.run(),
        outputs.stream()
            .map(output -> Party.of(output.write()).get(() -> target(output, bound, order)))
            .toList());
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

  private Target target(Output output, BoundQuery bound, @Nullable Origin order) {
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
    Load.Merge merge =
        write.strategy() == Strategy.MERGE ? merge(output, bound, published, order) : null;
    Load load =
        new Load(
            job.commitOf(output),
            ledger.epoch(),
            staged(output, bound, published, merge != null),
            merge,
            empties,
            removal);
    return new Target(
        output,
        load,
        empties || removal != null || (isFirst && output.isTable() && ledger.lastCommit() == null));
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

  private Load.Merge merge(
      Output output, BoundQuery bound, Schema published, @Nullable Origin order) {
    Options options = output.write().options();
    String owner = "the pipeline " + Problem.show(output.query().name());
    Function<Option<ArrayList<String>>, Optional<List<String>>> columns =
        option ->
            options
                .find(option)
                .map(
                    names ->
                        names.stream()
                            .map(
                                name ->
                                    published.require(name, owner, options.placeOf(option)).name())
                            .toList());
    List<String> primary = primaryKey(output, bound);
    List<String> keys = columns.apply(WriteSpec.KEYS).orElse(primary);
    if (keys.isEmpty()) {
      throw new TidemarkException(
          Code.BAD_KEY,
          output.key()
              + " merges, but has no 'keys', and the SQL passes no primary key through to take them"
              + " from",
          output.write().place(),
          "add keys: ['column'] with the columns that tell its rows apart");
    }
    Optional<String> cursor =
        bound.output().names().contains(Load.ORDER_COLUMN)
            ? Optional.of(Load.ORDER_COLUMN)
            : Optional.ofNullable(order)
                .flatMap(bound::carrierOf)
                .filter(name -> published.get(published.indexOf(name)).kind() != Kind.TEXT);
    List<String> orderBy = columns.apply(WriteSpec.ORDER_BY).orElse(cursor.stream().toList());
    // The source's one row for a key is the truth. Otherwise a row that comes later is too, even
    // if a slow clock dated it earlier, unless the user ranks rows or an old range is read again.
    boolean keepsHigher =
        !job.flow().incrementsOf(output).isEmpty()
            && (primary.isEmpty() || !keys.containsAll(primary))
            && (options.has(WriteSpec.ORDER_BY) || job.request().reload() != null)
            && !orderBy.isEmpty()
            && !orderBy.contains(Load.ORDER_COLUMN);
    return new Load.Merge(
        keys, orderBy, options.find(WriteSpec.DUPLICATES).orElse("").equals("fail"), keepsHigher);
  }

  /** The columns that carry the source's key, if it all comes through. A join could repeat it. */
  private List<String> primaryKey(Output output, BoundQuery bound) {
    List<EntityKey> from = output.query().sources();
    List<String> key =
        from.size() == 1 ? source(from.get(0)).reading().layout().primaryKey() : List.of();
    List<String> carried =
        key.stream()
            .flatMap(column -> bound.carrierOf(new Origin(from.get(0), column)).stream())
            .filter(name -> !name.equals(Load.ORDER_COLUMN))
            .toList();
    return carried.size() == key.size() ? carried : List.of();
  }

  private Survey.Found source(EntityKey entity) {
    return requireNonNull(sources.get(entity));
  }
}
