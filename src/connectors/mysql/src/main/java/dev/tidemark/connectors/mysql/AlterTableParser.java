package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.mysql.TableColumns.TrackedColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what one ALTER TABLE in the binlog did to a table's columns. */
final class AlterTableParser {
  /** The words after ADD or DROP that show that the clause is not about a column. */
  private static final String NOT_A_COLUMN =
      "INDEX|KEY|PRIMARY|UNIQUE|FULLTEXT|SPATIAL|FOREIGN|CONSTRAINT|CHECK|PARTITION";

  private final TableColumns before;
  private final BinlogStatement statement;
  private final List<TrackedColumn> entries;
  private final Set<Integer> rewritten = new HashSet<>();

  /** The server positions columns after all other clauses, in order, by their new names. */
  private final List<Runnable> placements = new ArrayList<>();

  private String charset;
  private boolean convertsCharset;
  private int nextId;

  AlterTableParser(TableColumns before, BinlogStatement statement) {
    this.before = before;
    this.statement = statement;
    entries = new ArrayList<>(before.entries());
    charset = before.charset();
    nextId = before.nextId();
    statement.clauses().forEach(this::readTableOptions);
    statement.clauses().forEach(this::apply);
    placements.forEach(Runnable::run);
    if (convertsCharset) {
      List.copyOf(entries).forEach(this::convertCharset);
    }
    for (TrackedColumn entry : entries) {
      before
          .find(entry.id())
          .filter(old -> !entry.column().keepsValuesOf(old.column(), statement.isStrict()))
          .ifPresent(old -> rewritten.add(old.id()));
    }
  }

  TableColumns after() {
    return new TableColumns(List.copyOf(entries), charset, nextId);
  }

  /** The columns in which the statement may have changed stored values, or filled them in. */
  List<TrackedColumn> rewritten() {
    boolean changesInput = rewritten.stream().anyMatch(id -> before.find(id).isPresent());
    return entries.stream()
        .filter(
            entry -> rewritten.contains(entry.id()) || (changesInput && entry.column().generated()))
        .toList();
  }

  private void readTableOptions(SqlTokens clause) {
    if (clause.isAt("ADD|DROP|MODIFY|CHANGE|ALTER|RENAME|ORDER")) {
      return;
    }
    convertsCharset |= clause.accept("CONVERT", "TO");
    while (clause.hasNext()) {
      if (clause.isAt("CHARACTER|CHAR", "SET") || clause.isAt("CHARSET|COLLATE")) {
        charset = ColumnDefinition.readCharset(clause).orElse(charset);
      } else {
        clause.skip();
      }
    }
  }

  private void apply(SqlTokens clause) {
    if (clause.accept("ADD")) {
      if (isAboutColumn(clause)) {
        (clause.isAt("\\(") ? clause.list() : List.of(clause)).forEach(this::add);
      }
    } else if (clause.accept("DROP")) {
      if (isAboutColumn(clause)) {
        before.find(clause.next()).ifPresent(old -> entries.removeIf(e -> e.id() == old.id()));
      }
    } else if (clause.accept("MODIFY") && isAboutColumn(clause)) {
      change(clause.copy().next(), clause);
    } else if (clause.accept("CHANGE") && isAboutColumn(clause)) {
      change(clause.next(), clause);
    } else if (clause.accept("RENAME", "COLUMN") && isAboutColumn(clause)) {
      String old = clause.next();
      clause.accept("TO");
      before.find(old).ifPresent(entry -> replace(entry.id(), entry.column().named(clause.next())));
    }
  }

  /** Whether a clause changes a column. It also advances the clause to the column's name. */
  private static boolean isAboutColumn(SqlTokens clause) {
    boolean saysColumn = clause.accept("COLUMN");
    clause.accept("IF", "EXISTS");
    clause.accept("IF", "NOT", "EXISTS");
    return saysColumn
        || !(clause.isAt(NOT_A_COLUMN)
            || clause.isAt("PERIOD", "FOR|IF")
            || clause.isAt("VECTOR", "INDEX|KEY"));
  }

  private void add(SqlTokens item) {
    if (item.isAt(NOT_A_COLUMN)) {
      return;
    }
    ColumnDefinition definition = ColumnDefinition.read(item, charset, statement);
    placements.add(() -> addAtPosition(definition));
  }

  private void addAtPosition(ColumnDefinition definition) {
    // With IF NOT EXISTS, the column may exist already.
    if (indexOf(definition.column().name()) < 0) {
      TrackedColumn entry = new TrackedColumn(nextId++, definition.column());
      insert(entry, definition.after());
      if (definition.fillsRows()) {
        rewritten.add(entry.id());
      }
    }
  }

  private void change(String old, SqlTokens rest) {
    ColumnDefinition definition = ColumnDefinition.read(rest, charset, statement);
    TrackedColumn known = before.find(old).orElse(null);
    if (known != null) {
      replace(known.id(), definition.column());
      if (definition.column().generated()) {
        rewritten.add(known.id());
      }
    }
    placements.add(() -> move(known == null ? old : definition.column().name(), definition));
  }

  private void move(String name, ColumnDefinition definition) {
    int index = indexOf(name);
    if (index >= 0) {
      // MariaDB can change a column that the same statement has added.
      replace(entries.get(index).id(), definition.column());
      if (definition.after() != null) {
        insert(entries.remove(index), definition.after());
      }
    }
  }

  private void convertCharset(TrackedColumn entry) {
    ColumnType type = entry.column().parsedType();
    if (!type.charset().isEmpty()) {
      replace(entry.id(), entry.column().typed(type.withCharset(charset).sql()));
    }
  }

  private void replace(int id, MySqlColumn column) {
    entries.replaceAll(entry -> entry.id() == id ? new TrackedColumn(id, column) : entry);
  }

  private void insert(TrackedColumn entry, @Nullable String after) {
    entries.add(after == null ? entries.size() : indexOf(after) + 1, entry);
  }

  private int indexOf(String name) {
    return TableColumns.indexOf(name, entries.stream().map(TrackedColumn::name).toList());
  }
}
