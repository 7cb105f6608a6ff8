package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The types, collations and limits of one MySQL or MariaDB server.
 *
 * @param packetBytes the largest size of one statement
 */
record MySqlServerFeatures(
    boolean isMariaDb, Set<String> collations, boolean hasUuid, long packetBytes) {
  static MySqlServerFeatures of(JdbcSession session) {
    List<String> server = session.rows("SELECT version(), @@max_allowed_packet").get(0);
    boolean isMariaDb = server.get(0).contains("MariaDB");
    Set<String> collations = new HashSet<>(session.column("SHOW COLLATION"));
    // MariaDB lists its newer collations without the character set prefix that columns show.
    List.copyOf(collations).stream()
        .filter(name -> name.startsWith("uca"))
        .forEach(name -> collations.addAll(List.of("utf8mb3_" + name, "utf8mb4_" + name)));
    return new MySqlServerFeatures(
        isMariaDb,
        collations,
        isMariaDb && !server.get(0).matches("10\\.[0-6]\\..*"),
        Long.parseLong(server.get(1)));
  }

  /** The collation in which letter case, accents and trailing spaces all count. */
  String exactCollation() {
    return isMariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
  }

  /** Whether this server supports a type that comes from another MySQL or MariaDB server. */
  boolean has(String type) {
    return switch (MySqlTypes.base(type)) {
      case "uuid" -> hasUuid;
      case "inet4", "inet6" -> isMariaDb && (hasUuid || type.equals("inet6"));
      // Members may contain backslash escapes, which our session would read literally.
      case "enum", "set" ->
          !type.contains("\\") && MySqlTypes.collation(type).map(collations::contains).orElse(true);
      default -> MySqlTypes.collation(type).map(collations::contains).orElse(true);
    };
  }
}
