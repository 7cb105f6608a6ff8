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

/** What a DuckDB target does by itself. It has no triggers, and no foreign key that cascades. */
record DuckDbConstraints(JdbcSession session, DuckDbTargetTable table)
    implements TargetConstraints {
  private static final String GENERATED = " GENERATED ALWAYS AS(";

  private List<String> ask(String what, String catalog, String condition) {
    return session.column(
        Strings.format(
            "SELECT %s FROM duckdb_%s() WHERE %s AND %s",
            what, catalog, table.isNamed(table.simpleName()), condition));
  }

  /** The catalog shows the expression as a default, so only the table's statement tells. */
  @Override
  public Set<String> generatedColumns() {
    List<String> definitions = ask("sql", "tables", "contains(sql, '" + GENERATED + "')");
    if (definitions.isEmpty()) {
      return Set.of();
    }
    return ask("column_name", "columns", "column_default IS NOT NULL").stream()
        .filter(name -> generating(name).matcher(definitions.get(0)).find())
        .collect(toSet());
  }

  /** A name, a type whose only commas are in brackets, and the clause. */
  private static Pattern generating(String name) {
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
    return ask("1", "indexes", "is_unique").isEmpty()
        ? constrained("constraint_type IN ('PRIMARY KEY', 'UNIQUE')")
        : table.columnsOf(table.simpleName()).keySet();
  }

  private Set<String> constrained(String condition) {
    return Set.copyOf(ask("unnest(constraint_column_names)", "constraints", condition));
  }

  @Override
  public boolean hasSavepoints() {
    return false;
  }

  @Override
  public List<String> reinsert(Reinsertion rows) {
    return rows.throughTemp();
  }

  /** DuckDB alters neither a table that has an index nor a column that is in a constraint. */
  @Override
  public boolean canRetype(TargetColumn column) {
    return ask("1", "indexes", "true").isEmpty()
        && !constrained("constraint_type <> 'NOT NULL'").contains(column.name());
  }
}
