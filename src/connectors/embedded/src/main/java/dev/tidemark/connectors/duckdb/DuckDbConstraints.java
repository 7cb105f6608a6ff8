package dev.tidemark.connectors.duckdb;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the constraints of a DuckDB target. DuckDB has no triggers or cascading foreign keys. */
record DuckDbConstraints(JdbcSession session, DuckDbTargetTable table)
    implements TargetConstraints {
  private static final String GENERATED = " GENERATED ALWAYS AS(";

  private List<String> queryCatalog(String what, String catalog, String condition) {
    return session.column(
        Strings.format(
            "SELECT %s FROM duckdb_%s() WHERE %s AND %s",
            what, catalog, table.catalogFilter(table.simpleName()), condition));
  }

  /** The catalog shows a generated column as having a default, so the table's DDL is searched. */
  @Override
  public Set<String> generatedColumns() {
    List<String> definitions = queryCatalog("sql", "tables", "contains(sql, '" + GENERATED + "')");
    if (definitions.isEmpty()) {
      return Set.of();
    }
    return queryCatalog("column_name", "columns", "column_default IS NOT NULL").stream()
        .filter(name -> generatedPattern(name).matcher(definitions.get(0)).find())
        .collect(toSet());
  }

  /** Matches the name, a type that has commas only inside parentheses, and the GENERATED clause. */
  private static Pattern generatedPattern(String name) {
    return Pattern.compile(
        "(?:\\(|, )(?:"
            + Pattern.quote(name)
            + "|"
            + Pattern.quote(Identifiers.quote(name))
            + ") (?:[^,()]|\\([^()]*+\\))*?"
            + Pattern.quote(GENERATED));
  }

  @Override
  public boolean isUniqueViolation(SQLException e) {
    return String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("duplicate key");
  }

  @Override
  public Set<String> uniqueColumns() {
    return queryCatalog("1", "indexes", "is_unique").isEmpty()
        ? constrained("constraint_type IN ('PRIMARY KEY', 'UNIQUE')")
        : table.columnsOf(table.simpleName()).keySet();
  }

  private Set<String> constrained(String condition) {
    return Set.copyOf(queryCatalog("unnest(constraint_column_names)", "constraints", condition));
  }

  @Override
  public boolean hasSavepoints() {
    return false;
  }

  @Override
  public List<String> reinsert(Reinsertion rows) {
    return rows.throughTemp();
  }

  /** DuckDB cannot alter a table that has an index, or a column that is in a constraint. */
  @Override
  public boolean canRetype(TargetColumn column) {
    return queryCatalog("1", "indexes", "true").isEmpty()
        && !constrained("constraint_type <> 'NOT NULL'").contains(column.name());
  }
}
