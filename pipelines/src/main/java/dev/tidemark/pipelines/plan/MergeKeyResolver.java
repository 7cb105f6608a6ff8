package dev.tidemark.pipelines.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.sql.BoundQuery;
import dev.tidemark.sql.ChangeQuery;
import dev.tidemark.sql.ColumnOrigin;
import dev.tidemark.sql.QueryRoute;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys by which a sink matches rows.
 *
 * @param layout of the query's source, if it has just one
 */
public record MergeKeyResolver(
    FlowOutput output, BoundQuery bound, @Nullable SourceProjection layout) {
  /** The columns that the user named, or else those that carry the source's key. */
  public Optional<List<String>> find() {
    List<String> keys = named(WriteSpec.KEYS).orElseGet(this::primary);
    if (layout != null && !layout.masked().isEmpty()) {
      keys.forEach(key -> requireUnmasked(key, layout.masked()));
    }
    return keys.isEmpty() ? Optional.empty() : Optional.of(keys);
  }

  /** Many rows share one mask, so a merge by it would keep only one of them. */
  private void requireUnmasked(String key, List<String> masked) {
    boolean isTraceable =
        bound.origins().containsKey(key) || output.query().route() != QueryRoute.WHOLE;
    if (isTraceable && ChangeQuery.sourcesOf(bound, key).stream().anyMatch(masked::contains)) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          "the key "
              + Problem.show(key)
              + " of "
              + output.key()
              + " comes from a masked column, so it cannot tell rows apart",
          output.write().options().placeOf(WriteSpec.KEYS),
          "name other 'keys', or read the source as a user who may see the real values");
    }
  }

  /** The same, for a sink that must have some. */
  List<String> names() {
    return find()
        .orElseThrow(
            () ->
                new TidemarkException(
                    ErrorCode.BAD_KEY,
                    output.key()
                        + " merges, but has no 'keys', and the SQL passes no primary key through to"
                        + " take them from",
                    output.write().place(),
                    "add keys: ['column'] with the columns that tell its rows apart"));
  }

  /** The output columns that an option names. */
  Optional<List<String>> named(Option<ArrayList<String>> option) {
    Options options = output.write().options();
    Schema published =
        bound.output().filter(column -> !column.name().equals(SinkLoad.ORDER_COLUMN));
    String owner = "the pipeline " + Problem.show(output.query().name());
    return options
        .find(option)
        .map(
            names ->
                names.stream()
                    .map(name -> published.require(name, owner, options.placeOf(option)).name())
                    .toList());
  }

  /** Whether the source has just one row for each of them. */
  boolean areUniqueAtSource() {
    List<String> primary = primary();
    return !primary.isEmpty() && names().containsAll(primary);
  }

  /** The columns that carry the source's key, if it all comes through. A join could repeat it. */
  private List<String> primary() {
    List<String> key = layout == null ? List.of() : layout.primaryKey();
    List<String> carried =
        key.stream()
            .flatMap(
                column ->
                    bound
                        .carrierOf(new ColumnOrigin(output.query().sources().get(0), column))
                        .stream())
            .filter(name -> !name.equals(SinkLoad.ORDER_COLUMN))
            .toList();
    return carried.size() == key.size() ? carried : List.of();
  }

  /** Refuses keys by which a delete in a log could miss its row, or take another with it. */
  void requireFitForDeletes() {
    EntityKey entity = output.query().sources().get(0);
    List<String> key = requireNonNull(layout).primaryKey();
    if (key.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          entity
              + " has no primary key, so its log cannot tell which row of "
              + output.key()
              + " a delete is of",
          output.write().place(),
          "give the table a primary key, or set on_delete: 'ignore' and name 'keys'");
    }
    Set<String> sources = new HashSet<>();
    names().forEach(name -> sources.addAll(ChangeQuery.sourcesOf(bound, name)));
    if (!sources.equals(Set.copyOf(key))) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          "the log of "
              + entity
              + " knows a deleted row by ("
              + String.join(", ", key)
              + "), but the keys of "
              + output.key()
              + " are not made from just that",
          output.write().options().placeOf(WriteSpec.KEYS),
          "select the table's key and use it for 'keys', or set on_delete: 'ignore'");
    }
  }
}
