package dev.tidemark.state.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.LeaseRenewer;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The state tables on a server. A lock orders writes. A lease is a lock or a {@link RowLease}. */
final class ServerStateDatabase extends StateDatabase {
  /** The SQL states for a lost connection, a shutdown, a deadlock and a lock timeout. */
  private static final Pattern TRANSIENT = Pattern.compile("08...|57P0.|40...|55P03|25P03");

  /** Much shorter than the time after which a server or a firewall drops an idle connection. */
  static final Duration RENEWAL_PERIOD = Duration.ofSeconds(15);

  private final StateDialect dialect;
  private final Supplier<JdbcLink> links;
  private final RetrySettings retry;
  private final String project;
  private @Nullable JdbcLink link;
  private @Nullable Connection prepared;
  private boolean tablesExist;

  ServerStateDatabase(
      StateDialect dialect, Supplier<JdbcLink> links, RetrySettings retry, String project) {
    super(dialect.tables());
    this.dialect = dialect;
    this.links = links;
    this.retry = retry;
    this.project = project;
  }

  @Override
  <T> Optional<T> read(Work<T> work) {
    return retrying(
        connection ->
            tablesExist(connection) ? Optional.of(work.run(connection)) : Optional.empty());
  }

  @Override
  <T> T write(Work<T> work) {
    long lock = lockOf(project + "\nwrite");
    return retrying(
        connection -> {
          createIfMissing(connection);
          // This also waits for a commit of ours whose connection was lost.
          return dialect.whileLocked(requireNonNull(link), lock, true, work);
        });
  }

  private void createIfMissing(Connection connection) throws SQLException {
    if (!tablesExist(connection)) {
      dialect.whileLocked(
          requireNonNull(link),
          lockOf(""),
          false,
          locked -> {
            if (!tablesExist(locked)) {
              dialect.create(locked, project);
            }
            return true;
          });
    }
  }

  /** If one table exists then all must exist, and a missing table is reported as damage. */
  private boolean tablesExist(Connection connection) throws SQLException {
    if (!tablesExist && dialect.hasAnyTable(connection)) {
      tables().requireFormat(connection, description());
      tablesExist = true;
    }
    return tablesExist;
  }

  @Override
  StateStore.Lease lease(String key, String holder) {
    ServerStateDatabase session = new ServerStateDatabase(dialect, links, retry, project);
    if (session.retrying(connection -> requireNonNull(session.link).isPooled())) {
      return new RowLease(session, leaseRowOf(key), holder)
          .take(key, connection -> requireNoLock(connection, key));
    }
    return session.retrying(connection -> session.take(connection, key, holder));
  }

  /** A lease's row is a note under a key that no entity can have. */
  private EntityStateRows leaseRowOf(String key) {
    return new EntityStateRows(tables(), "notes", project, ".lease." + key);
  }

  private long leaseLockOf(String key) {
    return lockOf(project + "\nlease " + key);
  }

  /** Fails if a run that reaches PostgreSQL without a pooler has the lease. */
  private boolean requireNoLock(Connection connection, String key) throws SQLException {
    long lock = leaseLockOf(key);
    if (run(connection, "SELECT 1 WHERE pg_try_advisory_xact_lock(?)", lock).isEmpty()) {
      throw busy(key, PostgresStateDialect.holderOf(connection, lock));
    }
    return true;
  }

  private static TidemarkException busy(String key, List<List<String>> holders) {
    return StateStore.busy(key, holders.isEmpty() ? "" : holders.get(0).get(0));
  }

  /** PostgreSQL shows the holder as the name of its session. Other servers keep it in a row. */
  private StateStore.Lease take(Connection connection, String key, String holder)
      throws SQLException {
    long lock = leaseLockOf(key);
    EntityStateRows row = leaseRowOf(key);
    if (dialect instanceof PostgresStateDialect) {
      PostgresStateDialect.nameSession(connection, holder);
      if (!dialect.lock(connection, lock, false)) {
        throw busy(key, PostgresStateDialect.holderOf(connection, lock));
      }
      if (tablesExist(connection)) {
        RowLease.requireFree(connection, row, key);
      }
      return keep(connection, lock, null);
    }
    createIfMissing(connection);
    if (!dialect.lock(connection, lock, false)) {
      throw busy(key, row.select(connection, "\"text\"", ""));
    }
    row.put(connection, "name", "holder", "\"text\"", holder);
    return keep(connection, lock, row);
  }

  private StateStore.Lease keep(Connection connection, long lock, @Nullable EntityStateRows row) {
    LeaseRenewer pings = new LeaseRenewer();
    pings.start(RENEWAL_PERIOD, () -> isAlive(connection));
    return () -> {
      pings.stop();
      // If the connection were only closed, the server would free the lock a moment later.
      try {
        if (row != null) {
          row.delete(connection, "");
        }
        dialect.unlock(connection, lock);
      } catch (SQLException lost) {
        // The lock was released when the connection was lost.
      } finally {
        close();
      }
    };
  }

  private static boolean isAlive(Connection connection) {
    try {
      return connection.isValid((int) RENEWAL_PERIOD.toSeconds());
    } catch (SQLException e) {
      return false;
    }
  }

  /** Includes the schema, since MySQL's locks are global. Some servers ignore its case. */
  private long lockOf(String what) {
    return Long.parseLong(
        Identifiers.digest(dialect.name().toLowerCase(Locale.ROOT) + "\n" + what), 16);
  }

  private <T> T retrying(Work<T> work) {
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .withMaxAttempts(retry.maxAttempts())
            .handleIf((T result, Throwable thrown) -> isTransient(thrown))
            .withDelayFn(context -> retry.delayAfter(context.getAttemptCount()))
            .build();
    try {
      return Failsafe.with(policy).get(() -> attempt(work));
    } catch (FailsafeException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      if (cause instanceof SQLException sql && dialect.isMissing(sql)) {
        throw StateJson.damaged(description()).because(cause);
      }
      String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
      String fix =
          "check that the server is up, and that the user may create and write tables in that"
              + " schema, which 'schema' under 'state' names";
      throw unusable(reason.replaceFirst("^\\(conn=\\d+\\) ", ""), null, fix).because(cause);
    } catch (TidemarkException e) {
      Problem problem = e.problem();
      throw problem.code().exitCode() == 1
          ? unusable(problem.what(), problem.place(), problem.fix()).because(e)
          : e;
    }
  }

  /** After a failure the connection is closed, which ends its transaction and its locks. */
  private <T> T attempt(Work<T> work) throws SQLException {
    JdbcLink open = requireNonNullElseGet(link, links);
    link = open;
    try {
      // A link that was closed has made a new connection.
      if (!open.connection().equals(prepared)) {
        dialect.prepare(open.connection());
        prepared = open.connection();
      }
      return work.run(open.connection());
    } catch (SQLException e) {
      // Servers end a session with many different errors, so the connection is tested.
      boolean ended = !isTransient(e) && !isAlive(open.connection());
      close();
      throw ended ? new SQLTransientException(e.getMessage(), e) : e;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private static boolean isTransient(Throwable thrown) {
    return thrown instanceof SQLException sql
        ? sql.getClass() == SQLTransientException.class
            || TRANSIENT.matcher(String.valueOf(sql.getSQLState())).matches()
        : thrown instanceof TidemarkException known
            && known.problem().code() == ErrorCode.UNAVAILABLE;
  }

  private String description() {
    return "the state in schema " + Problem.quote(dialect.name());
  }

  private TidemarkException unusable(String reason, @Nullable FileLine place, String fix) {
    return new TidemarkException(
        ErrorCode.UNREADABLE_STATE, "cannot use " + description() + ": " + reason, place, fix);
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
    }
    link = null;
    tablesExist = false;
  }
}
