package dev.tidemark.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the key columns by which a sink matches rows.
 *
 * @param projection the columns of the query's source; null unless there is exactly one source
 */
public record MergeKeyResolver(
    FlowOutput output, BoundQuery bound, @Nullable SourceProjection projection) {
  /** The columns that the user named, or else the columns that hold the source's primary key. */
  public Optional<List<String>> find() {
    List<String> keys = named(WriteSpec.KEYS).orElseGet(this::primary);
    if (projection != null && !projection.masked().isEmpty()) {
      keys.forEach(key -> requireUnmasked(key, projection.masked()));
    }
    return keys.isEmpty() ? Optional.empty() : Optional.of(keys);
  }

  /** Many rows have the same mask, so a merge on a masked column would keep only one of them. */
  private void requireUnmasked(String key, List<String> masked) {
    boolean isTraceable = bound.origins().containsKey(key) || output.isRowWise();
    if (isTraceable && bound.sourcesOf(key).stream().anyMatch(masked::contains)) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          "the key "
              + Problem.quote(key)
              + " of "
              + output.key()
              + " comes from a masked column, so it cannot tell rows apart",
          output.write().options().placeOf(WriteSpec.KEYS),
          "name other 'keys', or read the source as a user who may see the real values");
    }
  }

  /** Like {@link #find}, for a sink that must have keys. */
  List<String> names() {
    return find().orElseThrow(this::noKeys);
  }

  private TidemarkException noKeys() {
    return output.error(
        ErrorCode.BAD_KEY,
        output.key()
            + " merges, but has no 'keys', and the SQL passes no primary key through to take them"
            + " from",
        "add keys: ['column'] with the columns that tell its rows apart");
  }

  /** The output columns that an option names. */
  Optional<List<String>> named(Option<ArrayList<String>> option) {
    Options options = output.write().options();
    Schema published = bound.published();
    String owner = "the pipeline " + Problem.quote(output.pipeline());
    UnaryOperator<String> resolve =
        name -> published.require(name, owner, options.placeOf(option)).name();
    return options.find(option).map(names -> names.stream().map(resolve).toList());
  }

  /** Whether the source has at most one row for each value of the sink's keys. */
  boolean areUniqueAtSource() {
    List<String> primary = primary();
    return !primary.isEmpty() && names().containsAll(primary);
  }

  /** The output columns that hold the source's whole primary key. None after a join. */
  private List<String> primary() {
    List<String> key = projection == null ? List.of() : projection.primaryKey();
    List<String> carried =
        key.stream()
            .map(column -> new ColumnOrigin(output.query().sources().get(0), column))
            .flatMap(origin -> bound.outputColumnOf(origin).stream())
            .filter(name -> !name.equals(SinkLoad.ORDER_COLUMN))
            .toList();
    return carried.size() == key.size() ? carried : List.of();
  }

  /** The columns by which a change feed names a deleted row. */
  List<String> ofFeed() {
    if (primary().isEmpty()) {
      throw output.error(
          ErrorCode.BAD_KEY,
          "the change feed "
              + output.key()
              + " has no primary key of its source by which it could name a deleted row",
          "select the table's primary key unchanged, or give the table one");
    }
    return primary();
  }

  /** Refuses keys with which a logged delete could miss its row, or remove another row too. */
  void requireFitForDeletes() {
    EntityKey entity = output.query().sources().get(0);
    List<String> key = requireNonNull(projection).primaryKey();
    if (key.isEmpty()) {
      throw output.error(
          ErrorCode.BAD_KEY,
          entity
              + " has no primary key, so its log cannot tell which row of "
              + output.key()
              + " to delete",
          "give the table a primary key, or set on_delete: 'ignore' and name 'keys'");
    }
    Set<String> sources = new HashSet<>();
    names().forEach(name -> sources.addAll(bound.sourcesOf(name)));
    if (!sources.equals(Set.copyOf(key))) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          "the log of "
              + entity
              + " knows a deleted row by ("
              + String.join(", ", key)
              + "), but the keys of "
              + output.key()
              + " are not made from exactly those columns",
          output.write().options().placeOf(WriteSpec.KEYS),
          "select the table's key and use it for 'keys', or set on_delete: 'ignore'");
    }
  }
}
