package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.SessionInspector.Blocked;
import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One database connection, opened on first use. Its SQL errors become problems that name the
 * entity.
 */
public final class JdbcSession implements JdbcLink {
  /**
   * Tells {@link #transaction} to begin through JDBC, at READ COMMITTED, and not by a statement.
   */
  public static final String BY_DRIVER = "";

  private final Database database;
  private Problem failure;

  /** Whether another session may reuse the connection. False if it may hold session locks. */
  private final boolean isReusable;

  /** What the session is for, as the subject of a sentence: "writing mart.orders". */
  private String description;

  private boolean mayInspect = true;
  private @Nullable OpenConnection opened;

  /** Whether this class began the open transaction, only to give a statement its settings. */
  private boolean hasImplicitTransaction;

  private JdbcSession(Database database, boolean isReusable, String work, Problem failure) {
    this.isReusable = isReusable;
    this.database = database;
    this.description = work;
    this.failure = failure;
  }

  public static JdbcSession toRead(Database database, ReadSpec read) {
    String fix = "check the entity, its 'query' if it has one, and the user's grants";
    Problem failure =
        new Problem(ErrorCode.READ_FAILED, "cannot read " + read.key(), read.place(), fix);
    return new JdbcSession(database, true, "reading " + read.key(), failure);
  }

  public static JdbcSession toWrite(Database database, WriteSpec write) {
    return new JdbcSession(database, true, "writing " + write.key(), writeFailure(write));
  }

  private static Problem writeFailure(WriteSpec write) {
    return new Problem(
        ErrorCode.WRITE_FAILED,
        "cannot write " + write.key(),
        write.place(),
        "correct the row at the source, or the target's constraints, grants or free space; then"
            + " run again");
  }

  /** Names another sink in later errors, for a session that several sinks share. */
  void switchTo(WriteSpec write) {
    description = "writing " + write.key();
    failure = writeFailure(write);
  }

  /** Returns a session for a caller that explains the failures of its own statements. */
  public static JdbcSession open(Database database) {
    Problem failure =
        new Problem(ErrorCode.CONNECTION_FAILED, "cannot use the database", "check the connection");
    return new JdbcSession(database, false, "a statement", failure);
  }

  /** Returns the second connection, on which a watchdog asks the server about the first. */
  static JdbcSession toInspect(Database database) {
    JdbcSession session = open(database);
    session.mayInspect = false;
    return session;
  }

  /**
   * Returns the connection, for direct calls to the driver. For a PostgreSQL source or sink, this
   * opens a transaction with the session's settings. Call {@link #commit} after those calls.
   */
  @Override
  public Connection connection() {
    Connection connection = opened().connection();
    if (isReusable) {
      beginForSettings(connection);
    }
    return connection;
  }

  private OpenConnection opened() {
    if (opened == null) {
      OpenConnection idle = isReusable ? IdleConnections.take(database) : null;
      opened = idle == null ? OpenConnection.to(database, mayInspect) : idle;
    }
    opened.watchdog().reportTo(WaitNotices.listener(), description);
    return opened;
  }

  private void beginForSettings(Connection connection) {
    try {
      hasImplicitTransaction |= database.beginForSettings(connection);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Treats the open transaction as one that {@link #connection} began. */
  public void commitAfterNextCall() {
    hasImplicitTransaction = true;
  }

  /** Commits the transaction that {@link #connection} began, if it began one. */
  public void commit() {
    if (hasImplicitTransaction) {
      hasImplicitTransaction = false;
      execute("COMMIT");
    }
  }

  /** Runs a statement, and returns how many rows it changed. */
  public long execute(String sql) {
    commit();
    OpenConnection open = opened();
    Optional<ShortLockWait> wait = database.shortLockWait(sql);
    try (Statement statement = open.connection().createStatement()) {
      if (wait.isEmpty()) {
        return database.execute(statement, sql);
      }
      beginForSettings(open.connection());
      open.watchdog().expectLockWait(true);
      long rows = wait.get().execute(database, statement, sql);
      commit();
      return rows;
    } catch (SQLException e) {
      throw explain(e);
    } finally {
      open.watchdog().expectLockWait(false);
    }
  }

  /** Runs a statement with one text value for each parameter. */
  public long execute(String sql, List<String> values) {
    return prepared(sql, values, PreparedStatement::executeUpdate);
  }

  /** Runs a query with a small result, and returns its values as text. NULL is the empty string. */
  public List<List<String>> rows(String sql) {
    return rows(statement -> database.query(statement, sql));
  }

  private List<List<String>> rows(DriverCall<Statement, ResultSet> query) {
    commit();
    try (Statement statement = opened().connection().createStatement()) {
      return textOf(query.run(statement));
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Does the same for a query with one text value for each parameter. */
  public List<List<String>> rows(String sql, List<String> values) {
    return prepared(sql, values, statement -> textOf(statement.executeQuery()));
  }

  /** Does the same more cheaply, for a query that neither formats values nor waits for a lock. */
  public List<List<String>> catalog(String sql) {
    return rows(statement -> database.queryCatalog(statement, sql));
  }

  /** Like {@link #catalog}, for a result that may be up to a second old. */
  public List<List<String>> recent(String sql) {
    commit();
    return opened().recent().get(sql, this::catalog);
  }

  /** A function that calls the JDBC driver. */
  public interface DriverCall<A, T> {
    T run(A argument) throws SQLException;
  }

  /** Calls the driver with {@link #connection}, and explains a failure. */
  public <T> T call(DriverCall<Connection, T> call) {
    try {
      return call.run(connection());
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  private <T> T prepared(String sql, List<String> values, DriverCall<PreparedStatement, T> call) {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      for (int i = 0; i < values.size(); i++) {
        statement.setString(i + 1, values.get(i));
      }
      T result = call.run(statement);
      commit();
      return result;
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  private static List<List<String>> textOf(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (result) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(requireNonNullElse(result.getString(i), ""));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Runs a query with a small result, and converts each row. */
  public <T> List<T> list(String sql, Function<List<String>, T> convert) {
    return rows(sql).stream().map(convert).toList();
  }

  /** Returns the first column of a small result. */
  public List<String> column(String sql) {
    return list(sql, row -> row.get(0));
  }

  /** Returns a small result as an ordered map from its first column to its second. */
  public Map<String, String> pairs(String sql) {
    Map<String, String> pairs = new LinkedHashMap<>();
    rows(sql).forEach(row -> pairs.put(row.get(0), row.get(1)));
    return pairs;
  }

  public Optional<String> first(String sql) {
    return column(sql).stream().findFirst();
  }

  /** Returns the first value of a query that always has a row. */
  public String value(String sql) {
    return first(sql).orElseThrow();
  }

  public long number(String sql) {
    return Long.parseLong(value(sql));
  }

  public boolean hasRows(String sql) {
    return !rows(sql).isEmpty();
  }

  /** Runs work in a transaction. On failure, the connection is closed, which rolls it back. */
  public <T> T transaction(String begin, Supplier<T> work) {
    boolean committed = false;
    try {
      T result = begin.equals(BY_DRIVER) ? byDriver(work) : byStatements(begin, work);
      committed = true;
      return result;
    } catch (SQLException e) {
      throw explain(e);
    } finally {
      if (!committed) {
        drop();
      }
    }
  }

  private <T> T byStatements(String begin, Supplier<T> work) {
    execute(begin);
    T result = work.get();
    execute("COMMIT");
    return result;
  }

  /** Some drivers commit when a connection is closed, but the pool rolls back before closing. */
  private <T> T byDriver(Supplier<T> work) throws SQLException {
    Connection open = opened().connection();
    if (database.mayChangeIsolation()
        && open.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED
        && open.getMetaData()
            .supportsTransactionIsolationLevel(Connection.TRANSACTION_READ_COMMITTED)) {
      open.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    open.setAutoCommit(false);
    T result = work.get();
    open.commit();
    open.setAutoCommit(true);
    return result;
  }

  /** Drops the connection at once, even in the middle of a result. */
  public void abort() {
    try {
      if (opened != null) {
        opened.connection().abort(Runnable::run);
      }
    } catch (SQLException | AbstractMethodError e) {
      System.getLogger(JdbcSession.class.getName())
          .log(System.Logger.Level.DEBUG, "aborting failed", e);
    }
    drop();
  }

  /** Turns the failure of a call into an error for the user. */
  public TidemarkException explain(Exception e) {
    Problem problem =
        e instanceof SQLException sql
            ? problemOf(sql)
            : failed(failure.code(), String.valueOf(e.getMessage()), failure.fix());
    if (hasImplicitTransaction) {
      // The transaction has failed, perhaps in the middle of a COPY.
      drop();
    }
    return new TidemarkException(problem).because(e);
  }

  private Problem problemOf(SQLException e) {
    Optional<ConnectionWatchdog> watchdog =
        Optional.ofNullable(opened).map(OpenConnection::watchdog);
    Optional<SQLException> disconnected = watchdog.flatMap(ConnectionWatchdog::disconnectReason);
    Optional<Blocked> blocked = watchdog.flatMap(ConnectionWatchdog::blocked);
    // The command timeout also ends a lock wait, if it is shorter than the lock timeout.
    boolean timedOut = database.isLockTimeout(e) || database.isCommandTimeout(e);
    if (blocked.isPresent() && (disconnected.isPresent() || timedOut)) {
      return failed(
          ErrorCode.UNAVAILABLE,
          "it gave up waiting for a lock that is held by " + blocked.get().blocker(),
          ConnectionWatchdog.lockWaitFix(blocked.get()) + ", then run again; nothing was lost");
    }
    if (disconnected.isPresent()) {
      return failed(
          ErrorCode.UNAVAILABLE,
          String.valueOf(disconnected.get().getMessage()),
          "check the server and the network between, then run again; nothing was lost");
    }
    if (database.isTransient(e)) {
      return failed(
          ErrorCode.UNAVAILABLE,
          database.reason(e),
          "check that the database is up and not locked, then run again; nothing was lost");
    }
    String fix =
        database.isCommandTimeout(e)
            ? "if the statement ran out of time, raise 'command_timeout_seconds' or set it to 0"
            : database.advice(e).orElse(failure.fix());
    return failed(failure.code(), database.reason(e), fix);
  }

  private Problem failed(ErrorCode code, String reason, String fix) {
    return new Problem(code, failure.what() + ": " + reason, failure.place(), fix);
  }

  /** Closes the connection. The next statement opens a new connection. */
  public void drop() {
    if (opened != null) {
      opened.close();
    }
    opened = null;
    hasImplicitTransaction = false;
  }

  /** Releases the connection, which is kept for another session if it can be reused. */
  @Override
  public void close() {
    if (opened != null
        && isReusable
        && database.isReusable(opened.connection())
        && IdleConnections.offer(database, opened)) {
      opened = null;
    }
    drop();
  }
}
