package dev.tidemark.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetTable;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a target table in DuckDB's dialect. */
final class DuckDbTargetTable implements TargetTable {
  /** The types whose values are equal only if their text is. */
  private static final Pattern EXACT_TYPES =
      Pattern.compile(
          "BOOLEAN|SMALLINT|INTEGER|BIGINT|DECIMAL\\(\\d+,\\d+\\)|UUID|BLOB|DATE|TIME|TIMESTAMP("
              + " WITH TIME ZONE)?");

  private final JdbcSession session;
  private final BooleanSupplier databaseExists;
  private final String schema;
  private final String table;
  private @Nullable String catalog;

  DuckDbTargetTable(JdbcSession session, BooleanSupplier databaseExists, TableName name) {
    this.session = session;
    this.databaseExists = databaseExists;
    schema = requireNonNullElse(name.schema(), "main");
    table = name.table();
  }

  @Override
  public String sibling(String other) {
    return qualifiedSchema() + "." + Identifiers.quote(other);
  }

  /** Includes the catalog, because a schema with the same name as its file would be ambiguous. */
  private String qualifiedSchema() {
    if (catalog == null) {
      catalog = session.value("SELECT current_database()");
    }
    return Identifiers.quote(catalog) + "." + Identifiers.quote(schema);
  }

  @Override
  public String simpleName() {
    return table;
  }

  /**
   * Returns the condition that selects a table's rows in a function like {@code duckdb_columns()}.
   */
  String catalogFilter(String other) {
    return "database_name = current_database() AND lower(schema_name) = lower("
        + Identifiers.literal(schema)
        + ") AND lower(table_name) = lower("
        + Identifiers.literal(other)
        + ")";
  }

  @Override
  public Map<String, String> columnsOf(String other) {
    return databaseExists.getAsBoolean()
        ? session.pairs(
            "SELECT column_name, data_type FROM duckdb_columns() WHERE "
                + catalogFilter(other)
                + " ORDER BY column_index")
        : Map.of();
  }

  /** Whether the table has exactly these columns, and no constraint, index, default or comment. */
  boolean isPlain(Schema columns) {
    String bare =
        "SELECT 1 FROM duckdb_tables() WHERE {isTable} AND table_name = {} AND comment IS NULL AND"
            + " NOT contains(sql, ' COLLATE ') AND NOT EXISTS (FROM duckdb_constraints() WHERE"
            + " {isTable}) AND NOT EXISTS (FROM duckdb_indexes() WHERE {isTable}) AND NOT EXISTS"
            + " (FROM duckdb_columns() WHERE {isTable} AND coalesce(comment, column_default) IS NOT"
            + " NULL)";
    SqlTemplate sql = SqlTemplate.PLAIN.with("isTable", catalogFilter(table));
    List<Map.Entry<String, String>> wanted =
        columns.columns().stream().map(column -> Map.entry(column.name(), typeOf(column))).toList();
    return wanted.equals(List.copyOf(columnsOf(table).entrySet()))
        && session.hasRows(sql.of(bare, Identifiers.literal(table)));
  }

  @Override
  public TargetConstraints constraints() {
    return new DuckDbConstraints(session, this);
  }

  @Override
  public void createSchema() {
    session.execute("CREATE SCHEMA IF NOT EXISTS " + qualifiedSchema());
  }

  @Override
  public void checkNames(Schema columns) {
    columns.requireDistinctNames("DuckDB", Identifiers::fold);
  }

  @Override
  public String typeOf(Column column) {
    return TypeNames.of(column);
  }

  @Override
  public Optional<DataType> parse(String type) {
    return TypeNames.parse(type);
  }

  @Override
  public Optional<String> findAlteredValue(String stage, TargetColumn target) {
    Column column = target.staged();
    String value = target.stagedQuoted();
    String converted = "TRY_CAST(" + value + " AS " + target.type() + ")";
    String changed =
        "TRY_CAST(" + converted + " AS " + typeOf(column) + ") IS DISTINCT FROM " + value;
    if (column.kind() == TypeKind.NUMERIC && !target.type().equals("VARCHAR")) {
      // The number is staged as text, but trailing zeros in its fraction do not change its value.
      UnaryOperator<String> trimmed =
          text ->
              "regexp_replace(CAST(" + text + " AS VARCHAR), '\\.0*$|(\\.\\d*[1-9])0+$', '\\1')";
      changed = trimmed.apply(converted) + " IS DISTINCT FROM " + trimmed.apply(value);
    }
    return session.first(
        "SELECT CAST(" + value + " AS VARCHAR) FROM " + stage + " WHERE " + changed + " LIMIT 1");
  }

  @Override
  public String differs(List<TargetColumn> columns) {
    return Strings.join(
        " OR ",
        columns,
        column -> differs(column.targetValue(), column.stagedValue(this), column.type()));
  }

  /** Some types are compared as text, because DuckDB takes 1 month for 30 days, and -0 for 0. */
  static String differs(String left, String right, String type) {
    String form =
        EXACT_TYPES.matcher(type).matches()
            ? "%s IS DISTINCT FROM %s"
            : "CAST(%s AS VARCHAR) IS DISTINCT FROM CAST(%s AS VARCHAR)";
    return Strings.format(form, left, right);
  }

  @Override
  public long removeAllRows() {
    return session.execute("DELETE FROM " + name());
  }

  @Override
  public String within(TargetColumn column, Interval interval) {
    return interval.toSql(column.quoted(), DuckDbSession::literal);
  }

  void load(String stage, Batch batch) {
    try {
      DuckDbSession duck = DuckDbSession.over(session.connection());
      duck.expose(
          batch,
          () -> duck.execute("INSERT INTO " + stage + " " + DuckDbSession.exposed(batch.schema())));
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  @Override
  public Optional<ForeignKeyCatalog> foreignKeys() {
    TableName own = new TableName(schema.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
    return databaseExists.getAsBoolean()
        ? Optional.of(new DuckDbForeignKeys(session, own))
        : Optional.empty();
  }

  /** An index of CREATE UNIQUE INDEX would refuse a value that the same transaction has deleted. */
  @Override
  public boolean declaresUniqueKeys() {
    return true;
  }
}
