package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.SessionInspector.Blocked;
import dev.tidemark.connectors.jdbc.SessionInspector.NotWorking;
import dev.tidemark.connectors.jdbc.SessionInspector.Unknown;
import dev.tidemark.connectors.jdbc.SessionInspector.Working;
import dev.tidemark.spi.problem.Problem;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Finds out what one of our sessions is doing, from the process list. That needs no grant.
 *
 * <p>A session is identified by a named lock that it holds. A connection id is not safe: after a
 * restart, or behind a load balancer, the same id may belong to the user's application.
 */
final class MySqlSessionInspector implements SessionInspector {
  private static final String SERVER = "CRC32(CONCAT(@@hostname, ':', @@port))";
  private static final int RANDOM_BITS = 31;
  private static final String LOCK_PREFIX = "tidemark.session.";

  /** The errors for a table that the account may not read, or that this server does not have. */
  private static final Set<Integer> UNAVAILABLE = Set.of(1044, 1109, 1142, 1143, 1146, 1227);

  private static final String MARIADB_ROW_LOCKS =
      """
      SELECT b.trx_mysql_thread_id FROM information_schema.innodb_lock_waits w
        JOIN information_schema.innodb_trx r ON r.trx_id = w.requesting_trx_id
        JOIN information_schema.innodb_trx b ON b.trx_id = w.blocking_trx_id
      WHERE r.trx_mysql_thread_id = # ORDER BY b.trx_started\
      """;
  private static final String MYSQL_ROW_LOCKS =
      """
      SELECT b.processlist_id FROM performance_schema.data_lock_waits w
        JOIN performance_schema.threads r ON r.thread_id = w.requesting_thread_id
        JOIN performance_schema.threads b ON b.thread_id = w.blocking_thread_id
      WHERE r.processlist_id = #\
      """;
  private static final String TABLE_LOCKS =
      """
      SELECT b.processlist_id FROM performance_schema.metadata_locks w
        JOIN performance_schema.threads r ON r.thread_id = w.owner_thread_id
        JOIN performance_schema.metadata_locks h ON h.object_type = w.object_type
          AND h.object_schema = w.object_schema AND h.object_name = w.object_name
        JOIN performance_schema.threads b ON b.thread_id = h.owner_thread_id
      WHERE r.processlist_id = # AND b.processlist_id <> # AND w.lock_status = 'PENDING'
        AND h.lock_status = 'GRANTED' ORDER BY b.processlist_time DESC\
      """;
  private static final String OLDEST_TRANSACTIONS =
      """
      SELECT trx_mysql_thread_id FROM information_schema.innodb_trx
      WHERE trx_mysql_thread_id NOT IN (#, CONNECTION_ID()) ORDER BY trx_started LIMIT 3\
      """;

  /** The id is a checksum of the server followed by random bits, or 0 if locks are refused. */
  @Override
  public long idOf(Connection connection) throws SQLException {
    long random = ThreadLocalRandom.current().nextLong(1L << RANDOM_BITS);
    String id = "(" + SERVER + " << " + RANDOM_BITS + " | " + random + ")";
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT " + id + " * GET_LOCK(CONCAT('" + LOCK_PREFIX + "', " + id + "), 0)")) {
      return row.next() ? row.getLong(1) : 0;
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("08")) {
        throw e;
      }
      // Some Galera clusters refuse named locks.
      return 0;
    }
  }

  @Override
  public Activity inspect(JdbcSession observer, long id) {
    if (observer.number("SELECT " + SERVER) != id >> RANDOM_BITS) {
      return new Unknown();
    }
    String thread = threadOf(observer, id);
    List<String> process = process(observer, thread, "command, state");
    if (process.isEmpty()
        || process.get(0).equals("Sleep")
        || process.get(1).matches(".* (to|from) (net|client)")) {
      return new NotWorking();
    }
    boolean waitsForTable = process.get(1).matches("Waiting for .*lock");
    Optional<String> blocker =
        (waitsForTable ? Stream.of(TABLE_LOCKS) : Stream.of(MARIADB_ROW_LOCKS, MYSQL_ROW_LOCKS))
            .flatMap(query -> queryIfAvailable(observer, query, thread).stream())
            .findFirst();
    if (blocker.isPresent()) {
      String other = blocker.get();
      return new Blocked(
          describe(observer, other), other.matches("[1-9]\\d*") ? "KILL " + other : "");
    }
    return waitsForTable || waitsForRow(observer, thread)
        ? guessBlocker(observer, thread)
        : new Working();
  }

  private static boolean waitsForRow(JdbcSession observer, String thread) {
    String query =
        "SELECT trx_state FROM information_schema.innodb_trx WHERE trx_mysql_thread_id = #";
    return queryIfAvailable(observer, query, thread).contains("LOCK WAIT");
  }

  /** Without the performance schema, the server does not say who holds a lock. */
  private static Blocked guessBlocker(JdbcSession observer, String thread) {
    String oldest =
        queryIfAvailable(observer, OLDEST_TRANSACTIONS, thread).stream()
            .map(other -> describe(observer, other))
            .collect(joining(" or "));
    return new Blocked(
        oldest.isEmpty()
            ? "another session, which SHOW PROCESSLIST shows to an account with PROCESS"
            : "another session, probably " + oldest,
        "");
  }

  private static String describe(JdbcSession observer, String thread) {
    List<String> process = process(observer, thread, "user, command");
    if (process.isEmpty()) {
      return thread.equals("0")
          ? "a prepared transaction, which XA RECOVER lists"
          : "connection " + thread;
    }
    String idle = process.get(1).equals("Sleep") ? ", idle" : "";
    return "connection " + thread + " (user " + Problem.quote(process.get(0)) + idle + ")";
  }

  private static List<String> queryIfAvailable(JdbcSession observer, String query, String thread) {
    return OptionalQueries.unless(UNAVAILABLE, () -> observer.column(query.replace("#", thread)))
        .orElse(List.of());
  }

  private static List<String> process(JdbcSession observer, String thread, String columns) {
    String query = "SELECT " + columns + " FROM information_schema.processlist WHERE id = ";
    List<List<String>> rows = thread.isEmpty() ? List.of() : observer.rows(query + thread);
    return rows.isEmpty() ? List.of() : rows.get(0);
  }

  /** The connection id of a session, or the empty string if the session has ended. */
  private static String threadOf(JdbcSession observer, long id) {
    return observer.first("SELECT IS_USED_LOCK('" + LOCK_PREFIX + id + "')").orElseThrow();
  }

  @Override
  public void terminate(JdbcSession observer, long id) {
    String thread = id == 0 ? "" : threadOf(observer, id);
    if (!thread.isEmpty()) {
      observer.execute("KILL " + thread);
    }
  }
}
