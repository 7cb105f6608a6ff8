package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.jspecify.annotations.Nullable;

/** One connection, opened on first use, whose failures are problems that name the entity. */
public final class Session implements AutoCloseable {
  /** Starts a transaction through JDBC, at READ COMMITTED, in place of a statement. */
  public static final String BY_DRIVER = "";

  private final Database database;
  private final Problem failure;

  /**
   * Whether its connection can serve another session afterwards, as one that holds locks cannot.
   */
  private final boolean isShared;

  private IdleConnections.@Nullable Link link;

  private Session(Database database, boolean isShared, Problem failure) {
    this.isShared = isShared;
    this.database = database;
    this.failure = failure;
  }

  /** Loads what every connection needs, and connects to nothing. */
  public static void warmUp() {
    IdleConnections.closeQuietly(JdbcIO.DataSourceConfiguration.create("", "").buildDatasource());
  }

  public static Session toRead(Database database, ReadSpec read) {
    return new Session(
        database,
        true,
        new Problem(
            Code.READ_FAILED,
            "cannot read " + read.key(),
            read.place(),
            "check the entity, its 'query' if it has one, and the user's grants"));
  }

  public static Session toWrite(Database database, WriteSpec write) {
    return new Session(
        database,
        true,
        new Problem(
            Code.WRITE_FAILED,
            "cannot write " + write.key(),
            write.place(),
            "correct the row at the source, or the target's constraints, grants or free space; then"
                + " run again"));
  }

  /** A connection for a caller that explains its statements' failures itself. */
  public static Session open(Database database) {
    return new Session(
        database,
        false,
        new Problem(
            Code.CONNECTION_FAILED, "cannot use the database", null, "check the connection"));
  }

  public Connection connection() {
    if (link == null) {
      link =
          requireNonNullElseGet(
              isShared ? IdleConnections.take(database) : null, () -> connect(database));
    }
    return link.connection();
  }

  private static IdleConnections.Link connect(Database settings) {
    DataSource source = settings.configuration().buildDatasource();
    try {
      return new IdleConnections.Link(source, source.getConnection());
    } catch (SQLException e) {
      IdleConnections.closeQuietly(source);
      SQLException cause = e.getCause() instanceof SQLException driver ? driver : e;
      return connect(
          settings
              .fallback(cause)
              .orElseThrow(() -> new TidemarkException(settings.refused(cause)).because(e)));
    }
  }

  /** Runs a statement, and returns how many rows it changed. */
  public long execute(String sql) {
    try (Statement statement = connection().createStatement()) {
      return database.execute(statement, sql);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** A small result as text, with NULL as the empty string. */
  public List<List<String>> rows(String sql) {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(requireNonNullElse(result.getString(i), ""));
        }
        rows.add(row);
      }
    } catch (SQLException e) {
      throw explain(e);
    }
    return rows;
  }

  /** The first column of a small result. */
  public List<String> column(String sql) {
    return rows(sql).stream().map(row -> row.get(0)).toList();
  }

  /** The first two columns of a small result, in order. */
  public Map<String, String> pairs(String sql) {
    Map<String, String> pairs = new LinkedHashMap<>();
    rows(sql).forEach(row -> pairs.put(row.get(0), row.get(1)));
    return pairs;
  }

  public Optional<String> first(String sql) {
    return column(sql).stream().findFirst();
  }

  public long number(String sql) {
    return Long.parseLong(first(sql).orElseThrow());
  }

  /**
   * Does work in a transaction. If the work fails, it is rolled back and the connection is closed.
   */
  public <T> T transaction(String begin, Supplier<T> work) {
    boolean committed = false;
    try {
      T result;
      if (begin.equals(BY_DRIVER)) {
        result = byDriver(work);
      } else {
        execute(begin);
        result = work.get();
        execute("COMMIT");
      }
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

  /** Some drivers commit when they are closed, but the pool rolls back first. */
  private <T> T byDriver(Supplier<T> work) throws SQLException {
    Connection open = connection();
    if (open.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED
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

  /** Runs DDL, in a transaction if the table's database allows that. */
  void define(Table table, Runnable statements) {
    if (table.commitsOnDdl()) {
      statements.run();
    } else {
      transaction(
          table.begin(),
          () -> {
            statements.run();
            return true;
          });
    }
  }

  /** Drops the connection at once, even in the middle of a result. */
  public void abort() {
    try {
      if (link != null) {
        link.connection().abort(Runnable::run);
      }
    } catch (SQLException | AbstractMethodError e) {
      System.getLogger(Session.class.getName())
          .log(System.Logger.Level.DEBUG, "aborting failed", e);
    }
    drop();
  }

  public TidemarkException explain(Exception e) {
    if (e instanceof SQLException sql && database.isTransient(sql)) {
      return new TidemarkException(
              Code.UNAVAILABLE,
              failure.what() + ": " + database.reason(sql),
              failure.place(),
              "check that the database is up and not locked, then run again; nothing was lost")
          .because(e);
    }
    String reason =
        e instanceof SQLException sql ? database.reason(sql) : String.valueOf(e.getMessage());
    return new TidemarkException(
            failure.code(), failure.what() + ": " + reason, failure.place(), failure.fix())
        .because(e);
  }

  /** Drops the connection. The next statement opens another. */
  public void drop() {
    if (link != null) {
      link.close();
    }
    link = null;
  }

  /** Gives the connection up, for another session if it is fit for one. */
  @Override
  public void close() {
    if (link != null
        && isShared
        && database.isReusable(link.connection())
        && IdleConnections.offer(database, link)) {
      link = null;
    }
    drop();
  }
}
