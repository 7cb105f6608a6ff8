package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Gives a target table the enum types of its source, and keeps their labels up to date. */
record PostgresEnums(JdbcSession session, PostgresTargetTable table) {
  private static final String TYPE_OF_COLUMN =
      "SELECT e.oid::regtype FROM pg_attribute JOIN pg_type t ON t.oid = atttypid JOIN pg_type e ON"
          + " e.oid IN (t.oid, t.typelem) WHERE attrelid = {} AND attname = {} AND e.typtype = 'e'";

  /**
   * A new label can be used only after it is committed, so this runs before the load's transaction.
   */
  void prepare(Map<String, TableConstraints.EnumType> enums) {
    if (enums.isEmpty()) {
      return;
    }
    table.lockName("enums of " + table.schema());
    boolean isNew = !table.exists(table.simpleName());
    enums.forEach(
        (column, type) -> {
          Optional<String> target =
              isNew
                  ? Optional.of(create(type))
                  : session.first(
                      SqlTemplate.PLAIN.of(
                          TYPE_OF_COLUMN,
                          PostgresTypes.regclass(table.name()),
                          Identifiers.literal(column)));
          target.ifPresent(name -> addLabels(name, type.labels()));
        });
  }

  private String create(TableConstraints.EnumType type) {
    String name = table.sibling(type.name());
    if (session.value("SELECT to_regtype(" + Identifiers.literal(name) + ")").isEmpty()) {
      session.execute(
          "CREATE TYPE "
              + name
              + " AS ENUM ("
              + Strings.list(type.labels(), Identifiers::literal)
              + ")");
    }
    return name;
  }

  private void addLabels(String type, List<String> labels) {
    List<String> known =
        session.column(
            "SELECT enumlabel FROM pg_enum WHERE enumtypid = "
                + Identifiers.literal(type)
                + "::regtype");
    for (int i = labels.size() - 1; i >= 0; i--) {
      if (!known.contains(labels.get(i))) {
        String place =
            i + 1 < labels.size() ? " BEFORE " + Identifiers.literal(labels.get(i + 1)) : "";
        session.execute(
            "ALTER TYPE " + type + " ADD VALUE " + Identifiers.literal(labels.get(i)) + place);
      }
    }
  }

  /** Changes the types of a new table's columns, after {@link #prepare} has created them. */
  void use(Map<String, TableConstraints.EnumType> enums) {
    StringJoiner changes = new StringJoiner(", ");
    enums.forEach(
        (column, type) -> {
          String name = table.sibling(type.name()) + (type.array() ? "[]" : "");
          String quoted = Identifiers.quote(column);
          changes.add("ALTER " + quoted + " TYPE " + name + " USING " + table.cast(quoted, name));
        });
    if (!enums.isEmpty()) {
      session.execute("ALTER TABLE " + table.name() + " " + changes);
    }
  }
}
