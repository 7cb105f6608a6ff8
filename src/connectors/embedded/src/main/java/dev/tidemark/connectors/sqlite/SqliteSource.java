package dev.tidemark.connectors.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.embedded.DatabaseFile;
import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.SqlCursorStatistics;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a SQLite table, view or query. */
final class SqliteSource implements Source {
  private static final String ISO_DATE = "'[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'";

  private final ReadSpec read;
  private final DatabaseFile file;
  private final JdbcSession session;
  private final String table;
  private final String relation;
  private final Set<String> integers = new HashSet<>();

  SqliteSource(ReadSpec read, DatabaseFile file, JdbcSession session) {
    this.read = read;
    this.file = file;
    this.session = session;
    table = SqliteConnector.tableOf(read.entity());
    relation = DatabaseReadSupport.query(read).orElse(Identifiers.quote(table));
  }

  @Override
  public Description describe() {
    boolean isQuery = DatabaseReadSupport.query(read).isPresent();
    if (isQuery) {
      // Only a view gives the declared types of a query's columns.
      Stream.of(
              "PRAGMA query_only = OFF",
              "DROP VIEW IF EXISTS temp.tidemark_query",
              "CREATE TEMP VIEW tidemark_query AS SELECT * FROM " + relation,
              "PRAGMA query_only = ON")
          .forEach(session::execute);
    }
    String info =
        "pragma_table_xinfo(" + Identifiers.literal(isQuery ? "tidemark_query" : table) + ")";
    Map<String, String> declared =
        session.pairs("SELECT name, type FROM " + info + " WHERE hidden <> 1 ORDER BY cid");
    if (declared.isEmpty()) {
      throw DatabaseReadSupport.noSuchTable(
          read,
          session.column(
              "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY 1"));
    }
    List<Column> columns = new ArrayList<>();
    declared.forEach((name, type) -> columns.add(column(name, type)));
    List<String> key = session.column("SELECT name FROM " + info + " WHERE pk > 0 ORDER BY pk");
    return new Description(new Schema(columns), key, List.of(), file.origin(), List.of());
  }

  /**
   * A type under {@code columns:} wins over the declared one, which SQLite does not enforce anyway.
   */
  private Column column(String name, String declared) {
    String quoted = Identifiers.quote(name);
    Optional<DataType> known = SqliteTypes.parse(declared);
    boolean keepsType = known.isPresent() && declared.matches("[\\w ]+(\\([\\d, ]+\\))?");
    NativeType nativeType = keepsType ? new NativeType(SqliteConnector.NAME, declared) : null;
    Column column = new Column(name, known.orElseGet(() -> infer(quoted)), nativeType);
    ColumnDeclaration entry = read.declaration(name).orElse(null);
    if (entry != null) {
      boolean isZoned = entry.type().kind() == TypeKind.TIMESTAMPTZ;
      column = isZoned ? entry.column().named(name) : entry.applyTo(column);
    }
    if (column.kind().isInteger()
        && SqliteTypes.Affinity.of(declared) == SqliteTypes.Affinity.NUMERIC) {
      integers.add(name);
    }
    if (column.kind() == TypeKind.TIMESTAMP) {
      Optional<String> sample =
          session.first(
              Strings.format(
                  "SELECT %s FROM %s WHERE %s IS NOT NULL LIMIT 1", quoted, relation, quoted));
      if (sample.flatMap(DateTimes::parse).filter(moment -> moment.offset() != null).isPresent()) {
        return Column.of(name, DataType.of(TypeKind.TIMESTAMPTZ));
      }
    }
    return column;
  }

  private DataType infer(String column) {
    Set<String> found =
        Set.copyOf(
            session.column(
                Strings.format(
                    "SELECT DISTINCT typeof(%s) FROM %s WHERE %s IS NOT NULL",
                    column, relation, column)));
    if (found.equals(Set.of("integer")) || found.equals(Set.of("blob"))) {
      return DataType.of(found.contains("blob") ? TypeKind.BINARY : TypeKind.BIGINT);
    }
    return found.contains("real") && Set.of("integer", "real").containsAll(found)
        ? DataType.of(TypeKind.DOUBLE)
        : DataType.TEXT;
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    // Fractions sort among the integers and text sorts after them, so a bad value can appear here.
    Function<String, CursorValue> parse =
        text -> {
          if (!text.matches("-?\\d+")) {
            throw ValueException.notA(text, "an integer cursor")
                .in(cursor.column(), "correct that row at the source");
          }
          return cursor.parse(text);
        };
    return integers.contains(cursor.column())
        ? Optional.of(
            new SqlCursorStatistics(session, relation, cursor, CursorValue::toString, parse))
        : Optional.empty();
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int maxSplits) {
    return KeyRangeSplitter.isConfigured(read)
        ? KeyRangeSplitter.bySorting(
            read, describe(), session, from(scan), key -> "quote(" + key + ")", workers, maxSplits)
        : Splits.whole(0);
  }

  private String from(ScanRequest scan) {
    return " FROM " + relation + " WHERE (" + condition(scan.range()) + ")";
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    String columns = Identifiers.quoteAll(scan.columns().names());
    String sql = "SELECT " + columns + from(scan) + DatabaseReadSupport.andSplit(split);
    ResultSet result = session.call(connection -> connection.createStatement().executeQuery(sql));
    return new Rows(result, new Batch(scan.columns()));
  }

  /** Timestamps are text in many formats, so the query excludes only those over a day too early. */
  private String condition(@Nullable CursorRange range) {
    if (range == null) {
      return "1";
    }
    String column = Identifiers.quote(range.cursor().column());
    if (range.cursor().type() == CursorType.INTEGER) {
      return hasIntegerAffinity(range.cursor()) ? range.toSql(column, CursorValue::toString) : "1";
    }
    Bound lower = range.intervals().isEmpty() ? null : range.intervals().get(0).lower();
    Optional<LocalDate> day =
        Optional.ofNullable(lower)
            .filter(bound -> !bound.value().type().isNumber())
            .flatMap(bound -> DateTimes.parse(bound.value().toString()))
            .map(moment -> moment.local().toLocalDate().minusDays(1));
    String mayBeRecent = "%1$s >= '%2$s' OR %1$s IS NULL OR %1$s NOT GLOB %3$s";
    return day.filter(date -> date.getYear() > 0 && date.getYear() <= 9999)
        .map(date -> Strings.format(mayBeRecent, column, date, ISO_DATE))
        .orElse("1");
  }

  private boolean hasIntegerAffinity(Cursor cursor) {
    if (integers.isEmpty()) {
      describe();
    }
    return integers.contains(cursor.column());
  }

  private final class Rows implements BatchReader {
    private final ResultSet result;
    private final Batch batch;
    private boolean ended;

    Rows(ResultSet result, Batch batch) {
      this.result = result;
      this.batch = batch;
    }

    @Override
    public @Nullable Batch next() {
      batch.clear();
      try {
        while (!ended && !batch.isFull()) {
          ended = !result.next();
          for (int i = 0; !ended && i < batch.schema().size(); i++) {
            add(i, fetch(i));
          }
        }
      } catch (SQLException e) {
        throw session.explain(e);
      }
      return batch.rows() == 0 ? null : batch;
    }

    private @Nullable Object fetch(int column) throws SQLException {
      try {
        return result.getObject(column + 1);
      } catch (SQLException e) {
        // This is how the driver reports a value that does not fit in the heap.
        if ("Out of memory".equals(e.getMessage())) {
          throw LargeValueErrors.outOfMemory(
              Schema.of(batch.schema().get(column)), new OutOfMemoryError(e.getMessage()));
        }
        throw e;
      }
    }

    private void add(int column, @Nullable Object value) throws SQLException {
      try {
        // The driver replaces bytes that are not valid UTF-8 with U+FFFD.
        if (value instanceof String text
            && text.indexOf('\uFFFD') >= 0
            && !Arrays.equals(result.getBytes(column + 1), text.getBytes(UTF_8))) {
          throw new ValueException("text that is not UTF-8");
        }
        SqliteTypes.add(batch.vector(column), value);
      } catch (ValueException e) {
        throw e.in(
            batch.schema().get(column).name(),
            "correct the row at the source, or give the column another type, such as varchar, under"
                + " 'columns'");
      }
    }

    @Override
    public void close() {
      try {
        result.getStatement().close();
      } catch (SQLException e) {
        throw session.explain(e);
      }
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
