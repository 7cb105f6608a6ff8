package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.ShortLockWait;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.Timeouts;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * Gives every transaction the settings that Tidemark needs, with SET LOCAL. A pooler such as
 * PgBouncer hands the same server connection to the application next, so no setting may outlive its
 * transaction. A statement outside a transaction gets one of its own, in the same round trip.
 */
record TransactionSettings(Timeouts timeouts, boolean readOnly) {
  /** These make text and time mean the same from every JVM, whatever the role's defaults are. */
  private static final List<String> FORMATS =
      List.of(
          "TimeZone = 'UTC'",
          "IntervalStyle = 'postgres'",
          "extra_float_digits = 3",
          "bytea_output = 'hex'",
          "standard_conforming_strings = on");

  /** After this time, the server ends the transaction of a lost writer, and frees its locks. */
  private static final Duration IDLE_WRITER = Duration.ofSeconds(30);

  /** A reader's transaction is idle while a slow sink takes the last rows that were sent. */
  private static final Duration IDLE_READER = Duration.ofHours(1);

  /** Longer than the second after which the server cancels an autovacuum that is in the way. */
  private static final Duration SHORT_WAIT = Duration.ofMillis(1500);

  private static final Pattern BEGIN = Pattern.compile("BEGIN\\b([^;]*)(.*)", Pattern.DOTALL);
  private static final Pattern EXCLUSIVE =
      Pattern.compile("(LOCK|TRUNCATE|ALTER|DROP|CREATE (UNIQUE )?INDEX) ");

  /** The settings for a whole session, which only a replication connection may take. */
  String forSession() {
    return join("SET ", FORMATS);
  }

  /** Starts a transaction for a COPY or a call into the driver, unless one is open. */
  boolean begin(Connection connection) throws SQLException {
    if (isInTransaction(connection)) {
      return false;
    }
    // Splits already read in parallel. Parallel query would only add a hop for every row.
    run(connection, begin("") + "; SET LOCAL max_parallel_workers_per_gather = 0");
    return true;
  }

  private String begin(String modes) {
    List<String> settings = new ArrayList<>(FORMATS);
    settings.add("jit = off");
    settings.add(
        "idle_in_transaction_session_timeout = "
            + (readOnly ? IDLE_READER : IDLE_WRITER).toMillis());
    if (!readOnly) {
      settings.add("lock_timeout = " + timeouts.lock().toMillis());
    }
    timeouts.command().ifPresent(limit -> settings.add("statement_timeout = " + limit.toMillis()));
    return "BEGIN"
        + (modes.contains("ISOLATION") ? modes : " ISOLATION LEVEL READ COMMITTED" + modes)
        + (readOnly ? " READ ONLY; " : "; ")
        + join("SET LOCAL ", settings);
  }

  private static String join(String command, List<String> settings) {
    return Strings.join("; ", settings, command::concat);
  }

  /** Runs statements, and returns the most rows that one of them changed. */
  long execute(Statement statement, String sql) throws SQLException {
    long rows = 0;
    for (boolean isResult = send(statement, sql, this::begin);
        isResult || statement.getLargeUpdateCount() >= 0;
        isResult = statement.getMoreResults()) {
      rows = Math.max(rows, statement.getLargeUpdateCount());
    }
    return rows;
  }

  /** Runs statements, and returns the first result that has columns. */
  ResultSet query(Statement statement, String sql) throws SQLException {
    return firstResult(statement, send(statement, sql, this::begin));
  }

  /** Does the same with no settings. A standby would refuse a role's default of SERIALIZABLE. */
  ResultSet queryCatalog(Statement statement, String sql) throws SQLException {
    return sql.contains("\\")
        ? query(statement, sql)
        : firstResult(
            statement, send(statement, sql, modes -> "BEGIN ISOLATION LEVEL READ COMMITTED"));
  }

  private static ResultSet firstResult(Statement statement, boolean startsWithResult)
      throws SQLException {
    for (boolean isResult = startsWithResult; !isResult; isResult = statement.getMoreResults()) {
      if (statement.getLargeUpdateCount() < 0) {
        throw new SQLException("the statement is not a query");
      }
    }
    return statement.getResultSet();
  }

  private static boolean send(Statement statement, String sql, UnaryOperator<String> beginWith)
      throws SQLException {
    Connection connection = statement.getConnection();
    if (isInTransaction(connection)) {
      return statement.execute(sql);
    }
    Matcher begin = BEGIN.matcher(sql);
    if (begin.matches()) {
      return statement.execute(beginWith.apply(begin.group(1)) + begin.group(2));
    }
    try {
      if (!sql.contains("\\")) {
        return statement.execute(beginWith.apply("") + "; " + sql + "\n; COMMIT");
      }
      // The driver parses backslashes by the current standard_conforming_strings, so set it first.
      run(connection, beginWith.apply(""));
      boolean isResult = statement.execute(sql);
      run(connection, "COMMIT");
      return isResult;
    } catch (SQLException e) {
      rollBack(connection, e);
      throw e;
    }
  }

  private static void rollBack(Connection connection, SQLException failure) {
    try {
      if (isInTransaction(connection)) {
        run(connection, "ROLLBACK");
      }
    } catch (SQLException lost) {
      failure.addSuppressed(lost);
    }
  }

  /** How to run a statement whose wait for a lock would hold up the table's other users. */
  Optional<ShortLockWait> shortLockWait(String sql) {
    if (!EXCLUSIVE.matcher(sql).lookingAt()) {
      return Optional.empty();
    }
    return Optional.of(
        new ShortLockWait(
            "SAVEPOINT short_wait; SET LOCAL lock_timeout = " + SHORT_WAIT.toMillis(),
            "SET LOCAL lock_timeout = " + timeouts.lock().toMillis() + "; RELEASE short_wait",
            "ROLLBACK TO short_wait; RELEASE short_wait"));
  }

  static boolean isInTransaction(Connection connection) throws SQLException {
    return connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE;
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
