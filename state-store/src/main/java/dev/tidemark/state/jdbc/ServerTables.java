package dev.tidemark.state.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Place;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.Retry;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A schema on a server. Leases and the order of writes are locks that end with their session. */
final class ServerTables extends Tables {
  /** A lost connection, a shutdown or a deadlock. */
  private static final Pattern TRANSIENT = Pattern.compile("08...|57P0.|40...");

  /** Well within the time after which a server or a firewall drops a silent connection. */
  private static final int PING_SECONDS = 15;

  private final ServerSchema schema;
  private final Supplier<Link> links;
  private final Retry retry;
  private final String project;
  private @Nullable Link link;
  private boolean found;

  ServerTables(ServerSchema schema, Supplier<Link> links, Retry retry, String project) {
    super(schema.tableSet());
    this.schema = schema;
    this.links = links;
    this.retry = retry;
    this.project = project;
  }

  @Override
  <T> Optional<T> read(Work<T> work) {
    return retrying(
        connection -> exist(connection) ? Optional.of(work.run(connection)) : Optional.empty());
  }

  @Override
  <T> T write(Work<T> work) {
    long lock = lockOf(project + "\nwrite");
    return retrying(
        connection -> {
          createIfMissing(connection);
          // This also waits for a commit of ours whose connection was lost.
          await(connection, lock);
          run(connection, schema.begin());
          T result = work.run(connection);
          run(connection, "COMMIT");
          unlock(connection, lock);
          return result;
        });
  }

  private void createIfMissing(Connection connection) throws SQLException {
    if (!exist(connection)) {
      long lock = lockOf("");
      await(connection, lock);
      if (!exist(connection)) {
        schema.create(connection, project);
      }
      schema.unlock(connection, lock);
    }
  }

  /** One table is enough: the others must then be there, or the state is damaged. */
  private boolean exist(Connection connection) throws SQLException {
    if (!found && schema.hasAnyTable(connection)) {
      tableSet().requireFormat(connection, where());
      found = true;
    }
    return found;
  }

  private void await(Connection connection, long lock) throws SQLException {
    if (!schema.lock(connection, lock, true)) {
      throw new SQLTransientException("another run is in the middle of a write");
    }
  }

  private void unlock(Connection connection, long lock) {
    try {
      schema.unlock(connection, lock);
    } catch (SQLException lost) {
      // The work is done, and the lock goes with the connection.
      close();
    }
  }

  @Override
  StateStore.Lease lease(String key, String holder) {
    ServerTables session = new ServerTables(schema, links, retry, project);
    return session.retrying(connection -> session.take(connection, key, holder));
  }

  /** Where sessions have no names, the holder's is a note under a key that no entity can have. */
  private StateStore.Lease take(Connection connection, String key, String holder)
      throws SQLException {
    long lock = lockOf(project + "\nlease " + key);
    Optional<ServerSchema.SessionNames> names = schema.sessionNames();
    EntityRows note = new EntityRows(tableSet(), "notes", project, ".lease." + key);
    if (names.isPresent()) {
      names.get().set(connection, holder);
    } else {
      createIfMissing(connection);
    }
    if (!schema.lock(connection, lock, false)) {
      List<List<String>> holders =
          names.isPresent()
              ? names.get().ofHolder(connection, lock)
              : note.select(connection, "\"text\"", "");
      throw StateStore.busy(key, holders.isEmpty() ? "" : holders.get(0).get(0));
    }
    if (names.isEmpty()) {
      note.put(connection, "name", "holder", "\"text\"", holder);
    }
    return keep(connection, lock, names.isEmpty() ? Optional.of(note) : Optional.empty());
  }

  private StateStore.Lease keep(Connection connection, long lock, Optional<EntityRows> note) {
    ScheduledExecutorService pings =
        Executors.newSingleThreadScheduledExecutor(
            task -> {
              Thread thread = new Thread(task, "tidemark-lease");
              thread.setDaemon(true);
              return thread;
            });
    Future<?> pinging =
        pings.scheduleWithFixedDelay(
            () -> isAlive(connection), PING_SECONDS, PING_SECONDS, TimeUnit.SECONDS);
    return () -> {
      pinging.cancel(false);
      pings.shutdown();
      // Closing alone would free the lock only a moment later.
      try {
        if (note.isPresent()) {
          note.get().delete(connection, "");
        }
        schema.unlock(connection, lock);
      } catch (SQLException lost) {
        // The lock went with the connection.
      } finally {
        close();
      }
    };
  }

  private static boolean isAlive(Connection connection) {
    try {
      return connection.isValid(PING_SECONDS);
    } catch (SQLException e) {
      return false;
    }
  }

  /** Some servers take a schema's name in any letter case, and MySQL's locks span its schemas. */
  private long lockOf(String what) {
    return Long.parseLong(
        Identifiers.digest(schema.name().toLowerCase(Locale.ROOT) + "\n" + what), 16);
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
      if (cause instanceof SQLException sql && schema.isMissing(sql)) {
        throw StateJson.damaged(where()).because(cause);
      }
      throw unusable(
              String.valueOf(cause.getMessage())
                  .lines()
                  .findFirst()
                  .orElse("")
                  .replaceFirst("^\\(conn=\\d+\\) ", ""),
              null,
              "check that the server is up, and that the user may create and write tables in that"
                  + " schema, which 'schema' under 'state' names")
          .because(cause);
    } catch (TidemarkException e) {
      Problem problem = e.problem();
      throw problem.code().exitCode() == 1
          ? unusable(problem.what(), problem.place(), problem.fix()).because(e)
          : e;
    }
  }

  /** After a failure the connection is closed, which ends its transaction and its locks. */
  private <T> T attempt(Work<T> work) throws SQLException {
    Link open = requireNonNullElseGet(link, links);
    boolean fresh = link == null;
    link = open;
    try {
      if (fresh) {
        schema.prepare(open.connection());
      }
      return work.run(open.connection());
    } catch (SQLException e) {
      // Servers have many ways to say that they are ending a session.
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
        : thrown instanceof TidemarkException known && known.problem().code() == Code.UNAVAILABLE;
  }

  private String where() {
    return "the state in schema " + Problem.show(schema.name());
  }

  private TidemarkException unusable(String reason, @Nullable Place place, String fix) {
    return new TidemarkException(
        Code.UNREADABLE_STATE, "cannot use " + where() + ": " + reason, place, fix);
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
    }
    link = null;
    found = false;
  }
}
