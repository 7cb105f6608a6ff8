package dev.tidemark.connectors.mysql;

import java.util.List;
import java.util.Optional;

/**
 * A foreign key with a CASCADE or SET NULL rule. InnoDB applies such rules itself, and does not
 * write the resulting changes to the binlog.
 *
 * @param name empty if the statement that added the key gave none
 * @param parentColumns empty if the parent's primary key is meant
 */
record CascadingKey(
    String name,
    List<String> columns,
    String parentSchema,
    String parentTable,
    List<String> parentColumns,
    Rule onUpdate,
    Rule onDelete) {
  /** What happens to the child rows. */
  enum Rule {
    NOTHING,
    CASCADE,
    SET_NULL
  }

  /** Parses a clause of CREATE TABLE or ADD. Empty unless it defines a cascading key. */
  static Optional<CascadingKey> read(SqlTokens clause, String schema) {
    SqlTokens in = clause.copy();
    in.accept("COLUMN");
    String name = in.accept("CONSTRAINT") && !in.isAt("FOREIGN") ? in.next() : "";
    List<String> columns;
    if (in.accept("FOREIGN", "KEY")) {
      while (in.hasNext() && !in.isAt("\\(")) {
        in.skip();
      }
      columns = names(in);
    } else {
      columns = List.of(in.next());
    }
    if (!in.seek("REFERENCES")) {
      return Optional.empty();
    }
    String first = in.next();
    boolean isQualified = in.accept("\\.");
    String parent = isQualified ? in.next() : first;
    List<String> parentColumns = names(in);
    Rule onUpdate = rule(in.copy(), "UPDATE");
    Rule onDelete = rule(in, "DELETE");
    String parentSchema = isQualified ? first : schema;
    CascadingKey key =
        new CascadingKey(name, columns, parentSchema, parent, parentColumns, onUpdate, onDelete);
    return Optional.of(key).filter(any -> onUpdate != Rule.NOTHING || onDelete != Rule.NOTHING);
  }

  private static List<String> names(SqlTokens in) {
    return in.list().stream().map(SqlTokens::next).toList();
  }

  private static Rule rule(SqlTokens in, String event) {
    in.seek("ON", event);
    return in.isAt("CASCADE")
        ? Rule.CASCADE
        : in.isAt("SET", "NULL") ? Rule.SET_NULL : Rule.NOTHING;
  }
}
