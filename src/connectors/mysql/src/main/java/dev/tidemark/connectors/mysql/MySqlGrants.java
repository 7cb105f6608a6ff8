package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.TableName;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Finds the privileges that a user lacks to write in a database. Roles and patterns make the
 * catalog hard to read, so each privilege is tried on a table that does not exist. The server
 * checks the privilege before it looks for the table.
 */
record MySqlGrants(JdbcSession session, String database) {
  private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143);
  private static final List<Map.Entry<String, String>> PROBES =
      List.of(
          Map.entry("SELECT", "SELECT 1 FROM #"),
          Map.entry("INSERT", "INSERT INTO # VALUES ()"),
          Map.entry("UPDATE", "UPDATE # SET a = 1"),
          Map.entry("DELETE", "DELETE FROM #"),
          Map.entry("CREATE", "CREATE TABLE # (a int, a int)"),
          Map.entry("DROP", "DROP TABLE #"),
          Map.entry("CREATE TEMPORARY TABLES", "CREATE TEMPORARY TABLE # (a int, a int)"));

  /** The GRANT statement for the missing privileges, if any are missing. */
  List<String> missing() {
    String absent = new TableName(database, "tidemark_" + UUID.randomUUID()).sql();
    List<String> lacking =
        PROBES.stream()
            .filter(probe -> isDenied(probe.getValue().replace("#", absent)))
            .map(Map.Entry::getKey)
            .toList();
    if (lacking.isEmpty()) {
      return List.of();
    }
    String user = session.first("SELECT current_user()").orElseThrow();
    String account = user.replace("'", "''").replaceFirst("@([^@]*)$", "'@'$1");
    String target = MySqlDialect.backticks(database) + ".* TO '" + account + "'";
    return List.of("GRANT " + String.join(", ", lacking) + " ON " + target);
  }

  /** The session's account, as a GRANT names it. */
  static String account(JdbcSession session) {
    String user = session.first("SELECT CURRENT_USER()").orElseThrow();
    int at = user.lastIndexOf('@');
    return MySqlDialect.backticks(user.substring(0, at))
        + "@"
        + MySqlDialect.backticks(user.substring(at + 1));
  }

  private boolean isDenied(String sql) {
    try (Statement statement = session.connection().createStatement()) {
      statement.execute(sql);
      return false;
    } catch (SQLException e) {
      return DENIED.contains(e.getErrorCode());
    }
  }
}
