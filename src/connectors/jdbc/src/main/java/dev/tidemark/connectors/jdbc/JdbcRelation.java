package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Describes, splits and reads a table or a query through plain JDBC.
 *
 * @param sql the quoted table name or the subquery, for a FROM clause
 * @param columns the columns as the source describes them
 */
public record JdbcRelation(
    ReadSpec read,
    JdbcSession session,
    ReadDialect dialect,
    String sql,
    Schema columns,
    List<String> primaryKey) {
  private static final Set<TypeKind> UNORDERED =
      Set.of(TypeKind.BOOLEAN, TypeKind.FLOAT, TypeKind.DOUBLE, TypeKind.JSON, TypeKind.LIST);

  public Source.Description describe(String origin) {
    return new Source.Description(
        columns, primaryKey, splitColumn().map(Column::name).stream().toList(), origin, List.of());
  }

  private Column column(String name) {
    return columns.require(name, read.key().toString(), read.place());
  }

  private Optional<Column> splitColumn() {
    Optional<Column> column = KeyRangeSplitter.column(read, columns, primaryKey).map(this::column);
    if (column.isPresent()
        && UNORDERED.contains(column.get().kind())
        && read.options().has(KeyRangeSplitter.COLUMN)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "a column of the type " + column.get().type() + " cannot divide a read",
          read.options().placeOf(KeyRangeSplitter.COLUMN),
          "choose an exact number, a date, a time or text");
    }
    return column.filter(found -> !UNORDERED.contains(found.kind()));
  }

  public Source.Splits split(ScanRequest scan, int workers, int maxSplits) {
    Column key = maxSplits > 1 ? splitColumn().orElse(null) : null;
    long rows = key == null ? 0 : dialect.estimate(session, from(scan));
    int splits = KeyRangeSplitter.count(read, rows, workers, maxSplits, () -> key != null);
    if (key == null || splits < 2) {
      return Source.Splits.whole(rows);
    }
    // The database itself finds each boundary above the previous one, so the boundaries ascend in
    // any collation.
    String quoted = dialect.quote(key.name());
    long skip = Math.max(0, rows / splits - 1);
    Function<Vector, String> toEdge = vector -> dialect.edge(key, ValueFormatter.of(vector, 0));
    List<String> edges = new ArrayList<>();
    while (edges.size() < splits - 1) {
      String above =
          edges.isEmpty()
              ? "NOT (" + dialect.isNull(key) + ")"
              : quoted + " > " + edges.get(edges.size() - 1);
      Optional<String> edge = nth(key, from(scan) + " AND " + above, "ASC", skip, toEdge);
      if (edge.isEmpty()) {
        break;
      }
      edges.add(edge.get());
    }
    return new Source.Splits(
        KeyRangeSplitter.between(quoted, edges, !primaryKey.contains(key.name())), rows);
  }

  public BatchReader read(ScanRequest scan, String split) {
    String from = from(scan) + DatabaseReadSupport.andSplit(split);
    return select(scan.columns(), list -> "SELECT " + list + from);
  }

  private BatchReader select(Schema wanted, UnaryOperator<String> query) {
    List<ReadDialect.Field> fields =
        wanted.columns().stream()
            .map(column -> dialect.field(column(column.name()), column.type()))
            .toList();
    String statement = query.apply(Strings.list(fields, ReadDialect.Field::expression));
    ResultSet result = session.call(connection -> dialect.stream(connection, statement));
    return new JdbcBatchReader(read, session, result, fields, wanted);
  }

  private String from(ScanRequest scan) {
    CursorRange range = scan.range();
    if (range == null) {
      return where("1 = 1");
    }
    Column cursor = column(range.cursor().column());
    StringJoiner any = new StringJoiner(" OR ").setEmptyValue("1 = 0");
    range.intervals().forEach(interval -> any.add(dialect.within(cursor, interval)));
    return where((range.nulls() ? any.add(dialect.isNull(cursor)) : any).toString());
  }

  private String where(String condition) {
    return " FROM " + sql + " WHERE (" + condition + ")";
  }

  private <T> Optional<T> nth(
      Column column, String from, String direction, long skip, Function<Vector, T> value) {
    String ordered = from + " ORDER BY " + dialect.quote(column.name()) + " " + direction;
    List<T> found = new ArrayList<>();
    try (BatchReader rows =
        select(Schema.of(column), list -> dialect.nth("SELECT " + list + ordered, skip))) {
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        if (!batch.vector(0).isNull(0)) {
          found.add(value.apply(batch.vector(0)));
        }
      }
    }
    return found.stream().findFirst();
  }

  /** With an index on the cursor, each of these queries reads only a few rows. */
  public CursorStatistics cursorStatistics(Cursor cursor) {
    Column column = column(cursor.column());
    Function<Vector, CursorValue> value = vector -> cursor.reader().read(vector, 0);
    return new CursorStatistics() {
      @Override
      public Optional<CursorValue> lowest(Interval interval) {
        return nth(column, where(dialect.within(column, interval)), "ASC", 0, value);
      }

      @Override
      public Optional<CursorValue> highest(Interval interval, int skip) {
        return nth(column, where(dialect.within(column, interval)), "DESC", skip, value);
      }

      @Override
      public long count(Interval interval) {
        return session.number("SELECT count(*)" + where(dialect.within(column, interval)));
      }

      @Override
      public long nulls() {
        return session.number("SELECT count(*)" + where(dialect.isNull(column)));
      }
    };
  }
}
