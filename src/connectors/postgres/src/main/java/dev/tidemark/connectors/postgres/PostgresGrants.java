package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds the privileges that the user lacks for writing a table in a schema. */
record PostgresGrants(JdbcSession session, String schema) {
  /** Returns the GRANT statements for the missing privileges. */
  List<String> missing(String table, WriteSpec write) {
    Optional<String> namespace =
        session.first(
            "SELECT oid FROM pg_namespace WHERE nspname = " + Identifiers.literal(schema));
    if (namespace.isEmpty()) {
      String database = session.value("SELECT current_database()");
      String id = Identifiers.literal(database);
      return missingGrants("database", id, Identifiers.quote(database), List.of("CREATE"));
    }
    String oid = namespace.get();
    List<String> grants = new ArrayList<>();
    grants.addAll(
        missingGrants("schema", oid, Identifiers.quote(schema), List.of("USAGE", "CREATE")));
    grants.addAll(missingTableGrants(oid, table, requiredPrivileges(write)));
    grants.addAll(
        missingTableGrants(oid, "tidemark_commits", List.of("SELECT", "INSERT", "UPDATE")));
    return grants;
  }

  private static List<String> requiredPrivileges(WriteSpec write) {
    List<String> privileges = new ArrayList<>(List.of("SELECT", "INSERT"));
    if (write.strategy().isKeyed()) {
      privileges.add("UPDATE");
    }
    if (write.strategy() == WriteStrategy.MERGE && write.onDelete() == OnDelete.DELETE) {
      privileges.add("DELETE");
    }
    if (write.strategy() == WriteStrategy.REPLACE || write.options().get(WriteSpec.TRUNCATE)) {
      privileges.add("TRUNCATE");
    }
    return privileges;
  }

  private List<String> missingTableGrants(String namespace, String table, List<String> privileges) {
    String query = "SELECT oid FROM pg_class WHERE relnamespace = %s AND relname = %s";
    return session
        .first(Strings.format(query, namespace, Identifiers.literal(table)))
        .map(oid -> missingGrants("table", oid, new TableName(schema, table).sql(), privileges))
        .orElse(List.of());
  }

  private List<String> missingGrants(String kind, String id, String name, List<String> privileges) {
    String query =
        "SELECT format('GRANT %%s ON %%s TO %%I', string_agg(need, ', '), %s, current_user) FROM"
            + " unnest('%s'::text[]) need WHERE NOT has_%s_privilege(%s, need) HAVING count(*) > 0";
    String object = Identifiers.literal(kind.toUpperCase(Locale.ROOT) + " " + name);
    String array = "{" + String.join(",", privileges) + "}";
    return session.column(Strings.format(query, object, array, kind, id));
  }
}
