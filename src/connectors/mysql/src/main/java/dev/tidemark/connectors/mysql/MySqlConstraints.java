package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.ForeignKeyGuard;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetConstraints.Reinsertion;
import dev.tidemark.connectors.mysql.MySqlCatalog.TableIndex;
import dev.tidemark.spi.spec.TableName;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The constraints of a MySQL target. MySQL's triggers can neither skip nor delete a row. */
record MySqlConstraints(JdbcSession session, MySqlTableDefinition table)
    implements TargetConstraints {
  private static final int DUPLICATE_ENTRY = 1062;

  @Override
  public Set<String> generatedColumns() {
    return MySqlCatalog.columns(session, table.name()).stream()
        .filter(MySqlColumn::generated)
        .map(MySqlColumn::name)
        .collect(toSet());
  }

  @Override
  public boolean isUniqueViolation(SQLException e) {
    return e.getErrorCode() == DUPLICATE_ENTRY;
  }

  /** A part of an index that is an expression has no name, and may depend on any column. */
  @Override
  public Set<String> uniqueColumns() {
    List<String> names =
        MySqlCatalog.indexes(session, table.name()).stream()
            .filter(TableIndex::isUnique)
            .flatMap(index -> index.columns().stream())
            .toList();
    return names.contains("") ? table.columnsOf(table.simpleName()).keySet() : Set.copyOf(names);
  }

  @Override
  public Set<String> enforcedPrimaryKey() {
    return Set.copyOf(MySqlCatalog.primaryKey(MySqlCatalog.indexes(session, table.name())));
  }

  @Override
  public Set<String> referencedColumns() {
    return ForeignKeyGuard.referencedColumns(
        session, table.database, new TableName(null, table.simpleName()));
  }

  /** With foreign key checks off, InnoDB does not cascade a delete into other tables. */
  @Override
  public List<String> reinsert(Reinsertion rows) {
    String triggers =
        "SELECT 1 FROM information_schema.triggers WHERE "
            + table.isNamedBy("event_object_schema", "event_object_table");
    if (session.first(triggers).isPresent()) {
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
    List<String> key = MySqlCatalog.primaryKey(MySqlCatalog.indexes(session, table.name()));
    return Optional.of("STRAIGHT_JOIN")
        .filter(join -> Collections.indexOfSubList(key, columns) == 0);
  }
}
