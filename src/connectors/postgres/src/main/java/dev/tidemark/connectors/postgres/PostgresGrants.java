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

/** Finds what a user lacks to write a table in a schema. */
record PostgresGrants(JdbcSession session, String schema) {
  /** The statements that grant it. */
  List<String> missing(String table, WriteSpec write) {
    Optional<String> namespace =
        session.first(
            "SELECT oid FROM pg_namespace WHERE nspname = " + Identifiers.literal(schema));
    if (namespace.isEmpty()) {
      String database = session.value("SELECT current_database()");
      String id = Identifiers.literal(database);
      return lacking("database", id, Identifiers.quote(database), List.of("CREATE"));
    }
    String oid = namespace.get();
    List<String> grants = new ArrayList<>();
    grants.addAll(lacking("schema", oid, Identifiers.quote(schema), List.of("USAGE", "CREATE")));
    grants.addAll(lackingOn(oid, table, needs(write)));
    grants.addAll(lackingOn(oid, "tidemark_commits", List.of("SELECT", "INSERT", "UPDATE")));
    return grants;
  }

  private static List<String> needs(WriteSpec write) {
    List<String> needs = new ArrayList<>(List.of("SELECT", "INSERT"));
    if (write.strategy().isKeyed()) {
      needs.add("UPDATE");
    }
    if (write.strategy() == WriteStrategy.MERGE && write.onDelete() == OnDelete.DELETE) {
      needs.add("DELETE");
    }
    if (write.strategy() == WriteStrategy.REPLACE || write.options().get(WriteSpec.TRUNCATE)) {
      needs.add("TRUNCATE");
    }
    return needs;
  }

  private List<String> lackingOn(String namespace, String table, List<String> needs) {
    String query = "SELECT oid FROM pg_class WHERE relnamespace = %s AND relname = %s";
    return session
        .first(Strings.format(query, namespace, Identifiers.literal(table)))
        .map(oid -> lacking("table", oid, new TableName(schema, table).sql(), needs))
        .orElse(List.of());
  }

  private List<String> lacking(String kind, String id, String name, List<String> needs) {
    String query =
        "SELECT format('GRANT %%s ON %%s TO %%I', string_agg(need, ', '), %s, current_user) FROM"
            + " unnest('%s'::text[]) need WHERE NOT has_%s_privilege(%s, need) HAVING count(*) > 0";
    String object = Identifiers.literal(kind.toUpperCase(Locale.ROOT) + " " + name);
    String array = "{" + String.join(",", needs) + "}";
    return session.column(Strings.format(query, object, array, kind, id));
  }
}
