package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetTable;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Writes a target table in T-SQL. CAST truncates and rounds silently there, so a value fits only if
 * a cast to the target's type and back leaves it unchanged.
 */
final class SqlServerTargetTable extends SqlServerTableDefinition implements TargetTable {
  SqlServerTargetTable(JdbcSession session, WriteSpec write) {
    super(session, write);
  }

  @Override
  public TargetConstraints constraints() {
    return new TargetConstraints() {
      @Override
      public Set<String> generatedColumns() {
        return Set.copyOf(
            columnsWhere("is_computed = 1 OR TYPE_NAME(system_type_id) = 'timestamp'"));
      }
    };
  }

  @Override
  public String begin() {
    return "BEGIN TRANSACTION";
  }

  @Override
  public String literal(String text) {
    return TSql.text(text);
  }

  @Override
  public String limitOne(String query) {
    return "SELECT TOP (1)" + query.substring("SELECT".length());
  }

  @Override
  public String cast(String value, String type) {
    return SqlServerType.parse(type).cast("CAST", value);
  }

  @Override
  public String asSortableNumber(String text) {
    return "TRY_CAST(" + text + " AS float)";
  }

  @Override
  public String exact(String value, String type) {
    return SqlServerType.parse(type).is("datetimeoffset")
        ? value
        : SqlServerType.parse(type).exact(value);
  }

  @Override
  public Optional<String> findAlteredValue(String stage, TargetColumn column) {
    SqlServerType from = SqlServerType.parse(column.stagedType());
    SqlServerType to = SqlServerType.parse(column.type());
    if (isOwnType(column) || (from.isText() && to.collated("").equals(SqlServerType.LONG_TEXT))) {
      return Optional.empty();
    }
    String value = column.stagedQuoted();
    String held = to.cast("TRY_CAST", value);
    // A datetime is read with three fractional digits, although a conversion gives more.
    String back =
        from.cast(
            "TRY_CAST",
            to.is("datetime") && from.hasFraction() ? "CAST(" + held + " AS datetime2(3))" : held);
    UnaryOperator<String> form = from::exact;
    if (column.staged().kind() == TypeKind.NUMERIC && !to.isText()) {
      // Trailing zeros in a fraction do not change a number that is staged as text.
      String trim =
          "RTRIM(REPLACE(CASE WHEN %1$s LIKE '%%.%%' THEN %1$s ELSE %1$s + '.' END, '0', ' '))";
      form = text -> Strings.format(trim, text);
    } else if (to.is("uniqueidentifier") && from.isText()) {
      form = text -> from.exact("UPPER(" + text + ")");
    }
    // Bytes can be cast to almost any type and back, but their meaning is lost.
    String changes =
        from.isBinary() == to.isBinary() ? differ(form.apply(value), form.apply(back)) : "1 = 1";
    String shown =
        from.isBinary()
            ? "CONVERT(nvarchar(200), " + value + ", 1)"
            : from.is("float", "real")
                ? "CONVERT(nvarchar(200), " + value + ", 3)"
                : "CAST(" + value + " AS nvarchar(200))";
    return session.first(
        limitOne(
            Strings.format(
                "SELECT %s FROM %s WHERE %s IS NOT NULL AND %s", shown, stage, value, changes)));
  }

  /** EXCEPT treats two NULLs as equal. */
  private static String differ(String left, String right) {
    return "EXISTS (SELECT " + left + " EXCEPT SELECT " + right + ")";
  }

  @Override
  public String differs(List<TargetColumn> columns) {
    return differ(
        Strings.list(columns, column -> exactly(column, column.targetValue())),
        Strings.list(columns, column -> exactly(column, column.stagedValue(this))));
  }

  private static String exactly(TargetColumn column, String value) {
    return SqlServerType.parse(column.type()).exact(value);
  }

  /**
   * Finds the row by the target's collation. Another spelling counts as the same key only if the
   * source has the same collation.
   */
  @Override
  public String sameKey(TargetColumn key) {
    SqlServerType type = SqlServerType.parse(key.type());
    boolean blurs = type.is("varbinary") || (type.isText() && !matchesLoosely(key));
    return TargetTable.super.sameKey(key)
        + (blurs
            ? " AND " + type.exact(key.targetValue()) + " = " + type.exact(key.stagedValue(this))
            : "");
  }

  @Override
  public boolean matchesLoosely(TargetColumn key) {
    String collation = SqlServerType.parse(key.type()).collation();
    return !collation.isEmpty()
        && key.staged()
            .sqlIn(SqlServerConnector.NAME)
            .filter(own -> SqlServerType.parse(own).collation().equals(collation))
            .isPresent();
  }

  /** An identity column cannot be updated, so a row in which it would change is refused. */
  @Override
  public String update(String stage, List<TargetColumn> values, String sameKey, String condition) {
    List<String> identity = columnsWhere("is_identity = 1");
    List<TargetColumn> written =
        values.stream().filter(column -> !identity.contains(column.name())).toList();
    StringBuilder guard = new StringBuilder();
    for (TargetColumn column : values) {
      if (!written.contains(column)) {
        String error =
            "the identity column "
                + Problem.quote(column.name()).replace("%", "%%")
                + " would change in a row that is there already";
        guard.append(
            Strings.format(
                "IF EXISTS (SELECT 1 FROM %s AS s JOIN %s AS t ON %s WHERE %s AND %s) THROW 50000,"
                    + " %s, 1; ",
                stage, name(), sameKey, differs(List.of(column)), condition, TSql.text(error)));
      }
    }
    return guard
        + (written.isEmpty() ? "" : TargetTable.super.update(stage, written, sameKey, condition));
  }

  @Override
  public String assign(
      String table, Map<String, String> values, String source, String on, String condition) {
    // A row that returns from a soft delete keeps its identity. The next update checks that.
    Map<String, String> written = new LinkedHashMap<>(values);
    if (table.equals(name())) {
      columnsWhere("is_identity = 1").stream().map(Identifiers::quote).forEach(written::remove);
    }
    return merge(table, source, on, condition)
        + "UPDATE SET "
        + TargetColumn.assignments(written, "")
        + ";";
  }

  @Override
  public String delete(List<TargetColumn> keys, String source, String on, String condition) {
    return merge(name(), source, on, condition) + "DELETE;";
  }

  private static String merge(String table, String source, String on, String condition) {
    return Strings.format(
        "MERGE INTO %s AS t USING %s AS s ON %s WHEN MATCHED AND %s THEN ",
        table, source, on, condition);
  }

  @Override
  public String insert(List<TargetColumn> columns, String query) {
    String insert = TargetTable.super.insert(columns, query);
    List<String> identity = columnsWhere("is_identity = 1");
    String allow = "SET IDENTITY_INSERT " + name();
    return columns.stream().anyMatch(column -> identity.contains(column.name()))
        ? allow + " ON; " + insert + "; " + allow + " OFF"
        : insert;
  }

  /** TRUNCATE would need ALTER, restart an identity, and shut out readers until the commit. */
  @Override
  public long removeAllRows() {
    requireVisibleForeignKeys();
    String cascading =
        "SELECT name FROM sys.foreign_keys WHERE referenced_object_id = %s AND parent_object_id <>"
            + " referenced_object_id AND delete_referential_action <> 0 AND is_disabled = 0";
    Optional<String> key = session.first(Strings.format(cascading, TSql.objectId(name())));
    if (key.isPresent()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          Strings.format(
              "emptying %s would change another table too, through the foreign key %s",
              name(), Problem.quote(key.get())),
          "use strategy: 'merge', or drop that key's ON DELETE rule");
    }
    return session.execute("DELETE FROM " + name());
  }

  @Override
  public Optional<String> findCascade() {
    requireVisibleForeignKeys();
    return session.first(
        "SELECT t.name FROM sys.foreign_keys k JOIN sys.tables t ON t.object_id ="
            + " k.parent_object_id WHERE k.referenced_object_id = "
            + TSql.objectId(name())
            + " AND k.delete_referential_action <> 0 AND k.is_disabled = 0");
  }

  /**
   * The catalog hides a foreign key if the user has no permission on the table that has it. A
   * delete still cascades through that key.
   */
  private void requireVisibleForeignKeys() {
    String query = "SELECT OBJECTPROPERTY(" + TSql.objectId(name()) + ", 'TableHasForeignRef')";
    boolean isReferenced = session.first(query).equals(Optional.of("1"));
    if (isReferenced && !TSql.hasPermission(session, "VIEW DEFINITION")) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "a foreign key refers to "
              + name()
              + ", and the user cannot see whether removing rows would change another table too",
          "have an administrator run "
              + TSql.grant(session, "VIEW DEFINITION")
              + ", or use strategy: 'merge'");
    }
  }

  @Override
  public String within(TargetColumn column, Interval interval) {
    return new SqlServerDialect(Map.of(column.name(), SqlServerType.parse(column.type())))
        .within(column.staged().named(column.name()), interval);
  }

  @Override
  public Optional<ForeignKeyCatalog> foreignKeys() {
    return Optional.of(new SqlServerForeignKeys(session, schema, simpleName()));
  }
}
