package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out a query's output from the columns of its sources. */
final class QueryBinder {
  private static final Pattern LINE = Pattern.compile("LINE (\\d+):");
  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile(
          "(?:Referenced column|does not have a column named|Column) \"(.+?)\"(?: not found| in"
              + " EXCLUDE| in REPLACE|\\s*$|\\s*Candidate)");

  private final SqlQuery query;
  private final Map<EntityKey, Schema> inputs;
  private final Map<EntityKey, Schema> available;

  /**
   * @param inputs the columns that are read from each source
   * @param available all the columns that each source has
   */
  QueryBinder(SqlQuery query, Map<EntityKey, Schema> inputs, Map<EntityKey, Schema> available) {
    this.query = query;
    this.inputs = new LinkedHashMap<>(inputs);
    this.inputs.keySet().retainAll(query.sources());
    this.available = available;
  }

  /** See {@link Query#bind}. */
  BoundSqlQuery bind(@Nullable ColumnOrigin order, boolean alwaysAddOrder) {
    BoundSqlQuery bound =
        query.route() == QueryRoute.PLAIN
            ? bindPlain(order, alwaysAddOrder)
            : bindInDuckDb(order, alwaysAddOrder);
    try {
      bound.output().requireDistinctNames("the query", name -> name);
    } catch (TidemarkException e) {
      throw new TidemarkException(e.problem().orAt(FileLine.of(query.file())));
    }
    return bound;
  }

  private BoundSqlQuery bindPlain(@Nullable ColumnOrigin order, boolean alwaysAddOrder) {
    EntityKey entity = query.sources().get(0);
    Schema all = requireNonNull(available.get(entity));
    Schema input = requireNonNull(inputs.get(entity));
    List<Column> output = new ArrayList<>();
    Map<String, ColumnOrigin> origins = new HashMap<>();
    BiConsumer<String, String> select =
        (column, name) -> {
          output.add(input.get(input.indexOf(column)).named(name));
          origins.put(name, new ColumnOrigin(entity, column));
        };
    UnaryOperator<String> resolve =
        name -> all.find(name).orElseThrow(() -> missingColumn(name)).name();
    for (SqlNode item : query.root().list("select_list")) {
      if (item.is("STAR")) {
        List<String> excluded = item.texts("exclude_list").stream().map(resolve).toList();
        all.names().stream()
            .filter(name -> !excluded.contains(name))
            .forEach(name -> select.accept(name, name));
      } else {
        String column = resolve.apply(item.columnName());
        select.accept(column, item.text("alias").isEmpty() ? column : item.text("alias"));
      }
    }
    if (output.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.SQL_FAILED,
          "the query leaves out every column",
          FileLine.of(query.file()),
          "select at least one");
    }
    if (order != null && (alwaysAddOrder || !origins.containsValue(order))) {
      select.accept(order.column(), SinkLoad.ORDER_COLUMN);
    }
    return new BoundSqlQuery(query, "", inputs, new Schema(output), new Schema(output), origins);
  }

  private BoundSqlQuery bindInDuckDb(@Nullable ColumnOrigin order, boolean alwaysAddOrder) {
    inputs
        .values()
        .forEach(schema -> schema.requireDistinctNames("pipeline SQL", Identifiers::fold));
    try (DuckDbSession duck = DuckDbSession.inMemory(1, null)) {
      SourceViews.createSources(duck, inputs, (entity, schema) -> DuckDbSession.none(schema));
      Set<String> stored = SourceViews.refsToStore(query);
      for (SqlQuery ref : query.refs()) {
        describe(duck, ref, ref.sql());
        if (stored.contains(ref.name())) {
          SourceViews.store(duck, ref.name(), "FROM (" + ref.sql() + "\n) LIMIT 0");
        } else {
          SourceViews.create(duck, ref.name(), ref.sql());
        }
      }
      ColumnLineage lineage = new ColumnLineage(query, inputs);
      BoundSqlQuery bound =
          withSourceTypes(query.sql(), describe(duck, query, query.sql()), lineage::ofOutput);
      if (order == null
          || (!alwaysAddOrder && bound.outputColumnOf(order).isPresent())
          || query.route() != QueryRoute.ROW_WISE
          || !lineage.ofInput(order.column()).equals(Optional.of(order))) {
        return bound;
      }
      SqlParser parser = new SqlParser(duck);
      SqlNode root = query.root();
      String orderItem = Identifiers.quote(order.column()) + " AS " + SinkLoad.ORDER_COLUMN;
      root.add("select_list", parser.expression(orderItem));
      String sql = parser.print(root);
      Function<String, Optional<ColumnOrigin>> withOrder =
          name -> name.equals(SinkLoad.ORDER_COLUMN) ? Optional.of(order) : lineage.ofOutput(name);
      return withSourceTypes(sql, duck.describe(sql), withOrder);
    } catch (SQLException e) {
      throw failed(query, e);
    }
  }

  private Schema describe(DuckDbSession duck, SqlQuery part, String sql) {
    try {
      return duck.describe(sql);
    } catch (SQLException e) {
      Matcher column = UNKNOWN_COLUMN.matcher(DuckDbSession.reason(e));
      if (column.find()
          && part.refs().isEmpty()
          && part.root().all("SELECT_NODE").size() == 1
          && part.sources().size() == 1) {
        throw new QueryBinder(part, inputs, available).missingColumn(column.group(1));
      }
      Matcher line = LINE.matcher(String.valueOf(e.getMessage()));
      long number =
          part.written().startsWith(sql) && line.find() ? Long.parseLong(line.group(1)) : 0;
      FileLine place = new FileLine(part.file(), number);
      throw new TidemarkException(failed(part, e).problem().at(place)).because(e);
    }
  }

  /** A column that is passed through gets its source type, which can be more exact. */
  private BoundSqlQuery withSourceTypes(
      String sql, Schema actual, Function<String, Optional<ColumnOrigin>> lineage) {
    Map<String, ColumnOrigin> origins = new HashMap<>();
    List<Column> output = new ArrayList<>(actual.columns());
    for (int i = 0; i < output.size(); i++) {
      Column column = output.get(i);
      ColumnOrigin origin = lineage.apply(column.name()).orElse(null);
      Column own =
          origin == null
              ? null
              : requireNonNull(inputs.get(origin.entity())).find(origin.column()).orElse(null);
      if (own != null && TypeNames.of(own.type()).equals(TypeNames.of(column.type()))) {
        origins.put(column.name(), requireNonNull(origin));
        output.set(i, own.named(column.name()));
      }
    }
    return new BoundSqlQuery(query, sql, inputs, actual, new Schema(output), origins);
  }

  private TidemarkException missingColumn(String column) {
    EntityKey entity = query.sources().get(0);
    String fix = NameSuggestions.among(column, requireNonNull(available.get(entity)).names());
    String what = entity + " has no column " + Problem.quote(column);
    return new TidemarkException(ErrorCode.MISSING_COLUMN, what, query.placeOf(column), fix);
  }

  static TidemarkException failed(SqlQuery query, Exception e) {
    String reason =
        DuckDbSession.reason(e)
            .replaceAll("(?:" + PipelineSpec.SCHEMA + "\\.)?src_(\\S+?)__", "$1.");
    return new TidemarkException(
            ErrorCode.SQL_FAILED,
            "the SQL failed: " + reason,
            FileLine.of(query.file()),
            reason.startsWith("Conversion")
                ? "correct the value at the source, or handle it with TRY_CAST"
                : "correct the query; pipelines are written in DuckDB's dialect")
        .because(e);
  }
}
