package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The foreign keys of a MySQL server. It checks each row at once and can defer nothing, so a cycle
 * is loaded with the checks off, and then checked by queries in the same transaction.
 */
record MySqlForeignKeys(JdbcSession session, TableName ownName) implements ForeignKeyCatalog {
  private static final String COLUMNS =
      "SELECT table_schema, table_name, referenced_table_schema, referenced_table_name,"
          + " constraint_name, column_name, referenced_column_name FROM"
          + " information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND ? IN"
          + " (table_schema, referenced_table_schema) ORDER BY 1, 2, 5, ordinal_position";

  /** {@code columns} has the parent's column for each of the child's. */
  private record Reference(
      String name, TableName child, TableName parent, Map<String, String> columns) {}

  private Collection<Reference> references() {
    Map<List<String>, Reference> references = new LinkedHashMap<>();
    for (List<String> row : session.rows(COLUMNS, List.of(requireNonNull(ownName.schema())))) {
      TableName child = new TableName(row.get(0), row.get(1));
      TableName parent = new TableName(row.get(2), row.get(3));
      references
          .computeIfAbsent(
              row.subList(0, 5),
              absent -> new Reference(row.get(4), child, parent, new LinkedHashMap<>()))
          .columns()
          .put(Identifiers.quote(row.get(5)), Identifiers.quote(row.get(6)));
    }
    return references.values();
  }

  @Override
  public List<Key> keys() {
    return references().stream().map(key -> new Key(key.child(), key.parent(), true, "")).toList();
  }

  @Override
  public void defer(boolean hasCycle) {
    if (hasCycle) {
      session.execute("SET foreign_key_checks = 0");
    }
  }

  @Override
  public void checkDeferred(boolean hasCycle, RowCounts changes) {
    if (!hasCycle) {
      return;
    }
    for (Reference key : references()) {
      boolean mayLackParent =
          key.child().equals(ownName) && changes.inserted() + changes.updated() > 0;
      boolean mayLeaveChild =
          key.parent().equals(ownName) && changes.deleted() + changes.updated() > 0;
      if (mayLackParent || mayLeaveChild) {
        requireParents(key);
      }
    }
  }

  private void requireParents(Reference key) {
    String orphans =
        Strings.format(
            "SELECT 1 FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s) LIMIT 1",
            key.child().sql(),
            Strings.join(" AND ", key.columns().keySet(), column -> "c." + column + " IS NOT NULL"),
            key.parent().sql(),
            Strings.join(
                " AND ",
                key.columns().entrySet(),
                pair -> "p." + pair.getValue() + " = c." + pair.getKey()));
    if (session.hasRows(orphans)) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          Strings.format(
              "a row of %s would break the foreign key %s, because %s would have no row for it",
              key.child().sql(), Problem.quote(key.name()), key.parent().sql()),
          "run again if the source was changing; otherwise mirror both tables in the same mode, or"
              + " drop that foreign key");
    }
  }
}
