package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What one server can do.
 *
 * @param packetBytes the most that one statement may take
 */
record MySqlServerFeatures(
    boolean isMariaDb, Set<String> collations, boolean hasUuid, long packetBytes) {
  static MySqlServerFeatures of(JdbcSession session) {
    List<String> server = session.rows("SELECT version(), @@max_allowed_packet").get(0);
    boolean isMariaDb = server.get(0).contains("MariaDB");
    Set<String> collations = new HashSet<>(session.column("SHOW COLLATION"));
    // MariaDB lists its newer collations without the character set that a column's has in front.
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

  /** Whether it has a type of another MySQL or MariaDB server. */
  boolean has(String type) {
    return switch (MySqlTypes.base(type)) {
      case "uuid" -> hasUuid;
      case "inet4", "inet6" -> isMariaDb && (hasUuid || type.equals("inet6"));
      // These have escapes that our session reads otherwise.
      case "enum", "set" ->
          !type.contains("\\") && MySqlTypes.collation(type).map(collations::contains).orElse(true);
      default -> MySqlTypes.collation(type).map(collations::contains).orElse(true);
    };
  }
}
