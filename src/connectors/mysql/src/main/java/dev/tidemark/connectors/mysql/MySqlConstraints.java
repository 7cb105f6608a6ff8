package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.ForeignKeyGuard;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What a MySQL target does by itself. Its triggers can neither skip a row nor delete one. */
record MySqlConstraints(JdbcSession session, MySqlTableDefinition table)
    implements TargetConstraints {
  private static final int DUPLICATE_ENTRY = 1062;

  @Override
  public Set<String> generatedColumns() {
    return MySqlColumn.ofTable(session, table.name()).stream()
        .filter(MySqlColumn::isGenerated)
        .map(MySqlColumn::name)
        .collect(toSet());
  }

  @Override
  public boolean isUniqueViolation(SQLException e) {
    return e.getErrorCode() == DUPLICATE_ENTRY;
  }

  /** Each row has Table, Non_unique, Key_name, Seq_in_index, Column_name and more. */
  private List<String> indexed(Predicate<List<String>> wanted) {
    return session.rows("SHOW INDEX FROM " + table.name()).stream()
        .filter(wanted)
        .map(row -> row.get(4))
        .toList();
  }

  /** A part of an index that is an expression has no name, and may depend on any column. */
  @Override
  public Set<String> uniqueColumns() {
    List<String> names = indexed(row -> row.get(1).equals("0"));
    return names.contains("") ? table.columnsOf(table.simpleName()).keySet() : Set.copyOf(names);
  }

  @Override
  public Set<String> referencedColumns() {
    return ForeignKeyGuard.referencedColumns(
        session, table.database, new TableName(null, table.simpleName()));
  }

  /** With its checks off, InnoDB carries a delete into no other table. */
  @Override
  public List<String> reinsert(Reinsertion rows) {
    if (session
        .first(
            "SELECT 1 FROM information_schema.triggers WHERE event_object_schema = "
                + Identifiers.literal(table.database)
                + " AND event_object_table = "
                + Identifiers.literal(table.simpleName()))
        .isPresent()) {
      return List.of();
    }
    String moved = table.sibling("tidemark_moved");
    List<String> statements =
        rows.through(
            moved,
            List.of(
                "SET foreign_key_checks = 0", rows.delete(), "SET foreign_key_checks = DEFAULT"));
    statements.add("DROP TEMPORARY TABLE " + moved);
    return statements;
  }

  @Override
  public Optional<String> rangeJoin(List<String> columns) {
    List<String> key = indexed(row -> row.get(2).equals("PRIMARY"));
    return Optional.of("STRAIGHT_JOIN")
        .filter(join -> Collections.indexOfSubList(key, columns) == 0);
  }
}
