package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.mysql.CascadingKey.Rule;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Follows one foreign key to every table whose changes can cascade through it. */
final class CascadeFinder {
  private final JdbcSession session;
  private final CascadingKey root;
  private final Set<CascadeSource> found = new LinkedHashSet<>();

  private CascadeFinder(JdbcSession session, CascadingKey root) {
    this.session = session;
    this.root = root;
  }

  static List<CascadeSource> sourcesOf(JdbcSession session, CascadingKey key) {
    CascadeFinder finder = new CascadeFinder(session, key);
    if (key.onDelete() == Rule.CASCADE) {
      finder.visitParent(key, List.of(), true);
    }
    finder.visitUpdateCauses(key, key.columns());
    return List.copyOf(finder.found);
  }

  /** Visits the changes to a parent that update the columns of this foreign key. */
  private void visitUpdateCauses(CascadingKey key, List<String> affected) {
    if (key.onDelete() == Rule.SET_NULL) {
      visitParent(key, affected, true);
    }
    if (key.onUpdate() != Rule.NOTHING) {
      visitParent(key, affected, false);
    }
  }

  /** A parent's rows can themselves be deleted or updated by a cascade, which is not logged. */
  private void visitParent(CascadingKey key, List<String> affected, boolean isDelete) {
    BinlogTable parent = new BinlogTable(session, key.parentSchema(), key.parentTable());
    Optional<List<MySqlColumn>> columns = OptionalQueries.ifAllowed(parent::columns);
    if (columns.filter(List::isEmpty).isPresent()) {
      return;
    }
    Optional<TableDescription> description = OptionalQueries.ifAllowed(parent::describe);
    List<String> watched =
        isDelete
            ? List.of()
            : key.parentColumns().isEmpty() ? parent.primaryKey() : key.parentColumns();
    List<String> names =
        description.flatMap(seen -> columns).orElse(List.of()).stream()
            .map(MySqlColumn::name)
            .toList();
    if (!found.add(
        new CascadeSource(root.name(), affected, parent.schema(), parent.name(), watched, names))) {
      return;
    }
    for (CascadingKey next : description.map(TableDescription::keys).orElse(List.of())) {
      if (isDelete && next.onDelete() == Rule.CASCADE) {
        visitParent(next, affected, true);
      } else if (next.columns().stream()
          .anyMatch(column -> watched.stream().anyMatch(column::equalsIgnoreCase))) {
        visitUpdateCauses(next, affected);
      }
    }
  }
}
