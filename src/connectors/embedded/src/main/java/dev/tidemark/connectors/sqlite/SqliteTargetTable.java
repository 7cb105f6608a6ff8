package dev.tidemark.connectors.sqlite;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.embedded.DatabaseFile;
import dev.tidemark.connectors.jdbc.BatchInsert;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetTable;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes a target table in SQLite's dialect. */
record SqliteTargetTable(JdbcSession session, DatabaseFile file, String simpleName)
    implements TargetTable {

  @Override
  public String sibling(String table) {
    return "main." + Identifiers.quote(table);
  }

  @Override
  public Map<String, String> columnsOf(String table) {
    return file.exists()
        ? session.pairs(
            "SELECT name, type FROM pragma_table_xinfo("
                + Identifiers.literal(table)
                + ", 'main') WHERE hidden <> 1 ORDER BY cid")
        : Map.of();
  }

  @Override
  public SqliteConstraints constraints() {
    return new SqliteConstraints(session, simpleName);
  }

  /**
   * Overrides the table's conflict clause, which would skip or delete rows. This is done only if
   * the table has such a clause, because it also affects the statements in the table's triggers.
   */
  @Override
  public String assign(
      String table, Map<String, String> values, String source, String on, String condition) {
    String update = TargetTable.super.assign(table, values, source, on, condition);
    return table.equals(name()) && constraints().hasConflictClause()
        ? update.replaceFirst("UPDATE", "UPDATE OR ABORT")
        : update;
  }

  @Override
  public String insertNew(List<TargetColumn> columns, String query) {
    String insert = insert(columns, query);
    return constraints().hasConflictClause()
        ? insert.replaceFirst("INSERT", "INSERT OR ABORT")
        : insert;
  }

  @Override
  public void createSchema() {
    // SQLite has only one schema, which always exists.
  }

  /** SQLite refuses a schema before the table's name here. */
  @Override
  public String createIndex(String index, TableConstraints.Index definition) {
    return TargetTable.super
        .createIndex(index, definition)
        .replace(" ON " + name(), " ON " + Identifiers.quote(simpleName));
  }

  @Override
  public void checkNames(Schema columns) {
    columns.requireDistinctNames("SQLite", Identifiers::fold);
  }

  @Override
  public String typeOf(Column column) {
    return SqliteTypes.of(column);
  }

  /** SQLite does not enforce types, so this only tells whether a timestamp should have a zone. */
  @Override
  public Optional<DataType> parse(String type) {
    return TypeNames.parse(type).filter(parsed -> type.matches("(?i)timestamp.*"));
  }

  /** Stores each value as the target would, and reads both forms back as the staged type. */
  @Override
  public Optional<String> findAlteredValue(String stage, TargetColumn target) {
    Column column = target.staged();

    SqliteTypes.Affinity affinity = SqliteTypes.Affinity.of(target.type());
    if (affinity == SqliteTypes.Affinity.NONE
        || affinity == SqliteTypes.Affinity.of(typeOf(column))) {
      return Optional.empty();
    }
    session.execute("DROP TABLE IF EXISTS temp.tidemark_fit");
    session.execute("CREATE TEMP TABLE tidemark_fit (before, after " + affinity + ")");
    String value = target.stagedQuoted();
    session.execute(
        "INSERT INTO temp.tidemark_fit SELECT " + value + ", " + value + " FROM " + stage);
    try (Statement statement = session.connection().createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT before, after FROM temp.tidemark_fit WHERE typeof(before) <>"
                    + " typeof(after)")) {
      while (rows.next()) {
        if (!isSame(column, text(rows.getObject(1)), text(rows.getObject(2)))) {
          return Optional.of(rows.getString(1));
        }
      }
      return Optional.empty();
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  private static String text(Object value) {
    return value instanceof Double real ? ValueFormatter.of(real) : value.toString();
  }

  private static boolean isSame(Column column, String before, String after) {
    boolean numbers =
        column.kind() != TypeKind.TEXT
            && ValueParser.isNumber(before)
            && ValueParser.isNumber(after);
    return numbers
        ? new BigDecimal(before).compareTo(new BigDecimal(after)) == 0
        : before.equals(after);
  }

  @Override
  public String differs(List<TargetColumn> columns) {
    return Strings.join(
        " OR ",
        columns,
        column -> column.targetValue() + " IS NOT " + column.stagedValue(this) + " COLLATE BINARY");
  }

  @Override
  public long removeAllRows() {
    return session.execute("DELETE FROM " + name());
  }

  @Override
  public String within(TargetColumn cursor, Interval interval) {
    String column = cursor.quoted();
    CursorType type = requireNonNull(interval.lower()).value().type();
    if (type.isNumber()) {
      return interval.toSql("CAST(" + column + " AS NUMERIC)", CursorValue::toString);
    }
    // ValueFormatter wrote these timestamps, and its text sorts in time order.
    return interval.toSql(
        column,
        value ->
            Identifiers.literal(
                type == CursorType.DATE
                    ? value.toString()
                    : DateTimes.timestamp(
                        value.number().longValueExact(), ' ', type == CursorType.TIMESTAMPTZ)));
  }

  @Override
  public String begin() {
    return "BEGIN IMMEDIATE";
  }

  /** The column's affinity converts the value. A CAST would turn non-numeric text into 0. */
  @Override
  public String cast(String value, String type) {
    return value;
  }

  /** SQLite builds a temporary index for a join, but not for NOT EXISTS. */
  @Override
  public String unmatched(String sameKey, String key) {
    return " LEFT JOIN " + name() + " AS t ON " + sameKey + " WHERE t." + key + " IS NULL";
  }

  @Override
  public String delete(List<TargetColumn> keys, String source, String on, String condition) {
    return "DELETE FROM "
        + name()
        + " WHERE ("
        + Strings.list(keys, TargetColumn::quoted)
        + ") IN (SELECT "
        + Strings.list(keys, TargetColumn::targetValue)
        + " FROM "
        + source
        + " AS s JOIN "
        + name()
        + " AS t ON "
        + on
        + " WHERE "
        + condition
        + ")";
  }

  void load(String stage, Batch batch) {
    BatchInsert.Binder binder =
        (insert, parameter, vector, row) ->
            insert.setObject(parameter, SqliteTypes.get(vector, row));
    new BatchInsert(session, stage, Collections.nCopies(batch.schema().size(), binder))
        .insert(batch, "cast it to varchar in the SQL");
  }
}
