package dev.tidemark.connectors.sqlite;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetConstraints.Interference;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the constraints of a SQLite target. Tidemark's connections do not enforce foreign keys. */
record SqliteConstraints(JdbcSession session, String table) implements TargetConstraints {
  private static final Pattern CONFLICT_CLAUSE =
      Pattern.compile("(?i)\\bON\\s+CONFLICT\\s+(REPLACE|IGNORE)\\b");

  private SqlTemplate sql() {
    String name = Identifiers.literal(table);
    return SqlTemplate.PLAIN
        .with("columns", "pragma_table_xinfo(" + name + ", 'main')")
        .with("indexes", "pragma_index_list(" + name + ", 'main')")
        .with("parts", "main.sqlite_schema WHERE tbl_name = " + name + " COLLATE NOCASE");
  }

  @Override
  public Set<String> generatedColumns() {
    return Set.copyOf(session.column(sql().of("SELECT name FROM {columns} WHERE hidden > 1")));
  }

  boolean hasConflictClause() {
    return session.column(sql().of("SELECT sql FROM {parts} AND type = 'table'")).stream()
        .anyMatch(definition -> CONFLICT_CLAUSE.matcher(definition).find());
  }

  private boolean hasTriggers() {
    return session.hasRows(sql().of("SELECT 1 FROM {parts} AND type = 'trigger'"));
  }

  @Override
  public Interference interference() {
    return hasTriggers() || hasConflictClause() ? Interference.TRIGGERS : Interference.NONE;
  }

  @Override
  public boolean isUniqueViolation(SQLException e) {
    return String.valueOf(e.getMessage()).contains("UNIQUE constraint failed");
  }

  /** For an expression index or a partial index, column names are searched for in its SQL. */
  @Override
  public Set<String> uniqueColumns() {
    return Set.copyOf(
        session.column(
            sql()
                .of(
                    """
                    SELECT c.name FROM {columns} c WHERE c.pk > 0 OR EXISTS (
                      SELECT 1 FROM {indexes} i, pragma_index_info(i.name, 'main') p
                      WHERE i."unique" AND (p.name = c.name OR ((p.name IS NULL OR i.partial) AND EXISTS (
                        SELECT 1 FROM {parts} AND name = i.name AND instr(lower(sql), lower(c.name))))))\
                    """)));
  }

  /** Rows are not reinserted if the table has a trigger, which could react to the delete. */
  @Override
  public List<String> reinsert(Reinsertion rows) {
    return interference() == Interference.NONE ? rows.throughTemp() : List.of();
  }

  /** SQLite joins the tables of a CROSS JOIN in the order in which they are written. */
  @Override
  public Optional<String> rangeJoin(List<String> columns) {
    List<String> key =
        session.column(sql().of("SELECT name FROM {columns} WHERE pk > 0 ORDER BY pk"));
    return Optional.of("CROSS JOIN").filter(join -> Collections.indexOfSubList(key, columns) == 0);
  }

  @Override
  public boolean canRetype(TargetColumn column) {
    return false;
  }
}
