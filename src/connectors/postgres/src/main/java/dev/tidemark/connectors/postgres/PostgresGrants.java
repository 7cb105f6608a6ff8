package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what a user lacks to write a table in a schema. */
record PostgresGrants(JdbcSession session, String schema) {
  /** The statements that grant it. */
  List<String> missing(String table, WriteSpec write) {
    Optional<String> namespace =
        session.first(
            "SELECT oid FROM pg_namespace WHERE nspname = " + Identifiers.literal(schema));
    if (namespace.isEmpty()) {
      String database = session.first("SELECT current_database()").orElseThrow();
      return lacking(
              "database",
              Identifiers.literal(database),
              Identifiers.quote(database),
              List.of("CREATE"))
          .toList();
    }
    return Stream.of(
            lacking(
                "schema", namespace.get(), Identifiers.quote(schema), List.of("USAGE", "CREATE")),
            lackingOn(namespace.get(), table, needs(write)),
            lackingOn(namespace.get(), "tidemark_commits", List.of("SELECT", "INSERT", "UPDATE")))
        .flatMap(grants -> grants)
        .toList();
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

  private Stream<String> lackingOn(String namespace, String table, List<String> needs) {
    return session
        .first(
            "SELECT oid FROM pg_class WHERE relnamespace = "
                + namespace
                + " AND relname = "
                + Identifiers.literal(table))
        .stream()
        .flatMap(oid -> lacking("table", oid, new TableName(schema, table).sql(), needs));
  }

  private Stream<String> lacking(String kind, String id, String name, List<String> needs) {
    return session
        .first(
            "SELECT format('GRANT %s ON %s TO %I', string_agg(need, ', '), "
                + Identifiers.literal(kind.toUpperCase(Locale.ROOT) + " " + name)
                + ", current_user) FROM unnest('{"
                + String.join(",", needs)
                + "}'::text[]) need WHERE NOT has_"
                + kind
                + "_privilege("
                + id
                + ", need) HAVING count(*) > 0")
        .stream();
  }
}
