package dev.tidemark.state.jdbc;

import dev.tidemark.state.LeaseHolder;
import dev.tidemark.state.LeaseRenewer;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;

/**
 * A lease that is a row in PostgreSQL, which its holder keeps renewing. It is used behind a pooler,
 * where a lock of the session would pass to another client with the server connection.
 */
final class RowLease implements StateStore.Lease {
  private static final int LIFETIME_SECONDS = 60;
  private static final String NAME = "heartbeat";

  /** What the row holds. {@code renewed} is in seconds since 1970, by the server's clock. */
  record Heartbeat(String holder, String token, String machine, long process, long renewed) {}

  private final ServerStateDatabase database;
  private final EntityStateRows row;
  private final String holder;
  private final String token = UUID.randomUUID().toString();
  private final LeaseRenewer renewer = new LeaseRenewer();
  private boolean closed;

  /** The lease owns {@code database}, and closes it. */
  RowLease(ServerStateDatabase database, EntityStateRows row, String holder) {
    this.database = database;
    this.row = row;
    this.holder = holder;
  }

  /** Takes the lease. {@code requireNoLock} fails if a run without a pooler holds it. */
  StateStore.Lease take(String key, StateDatabase.Work<Boolean> requireNoLock) {
    database.write(
        connection -> {
          requireNoLock.run(connection);
          if (!isOurs(connection)) {
            requireFree(connection, row, key);
          }
          return renew(connection);
        });
    renewer.start(ServerStateDatabase.RENEWAL_PERIOD, () -> ifHeld(this::renew));
    return this;
  }

  /** Fails if a run that is still alive holds this row. */
  static void requireFree(Connection connection, EntityStateRows row, String key)
      throws SQLException {
    Heartbeat found = find(connection, row).orElse(null);
    if (found != null
        && now(connection) - found.renewed() <= LIFETIME_SECONDS
        && !LeaseHolder.hasDiedHere(found.machine(), found.process())) {
      throw StateStore.busy(key, found.holder());
    }
  }

  private static Optional<Heartbeat> find(Connection connection, EntityStateRows row)
      throws SQLException {
    return row.select(connection, "\"text\"", " AND name = ?", NAME).stream()
        .findFirst()
        .map(found -> StateJson.read(found.get(0), Heartbeat.class, "a lease"));
  }

  private static long now(Connection connection) throws SQLException {
    String sql = "SELECT extract(epoch FROM clock_timestamp())::bigint";
    return Long.parseLong(StateDatabase.run(connection, sql).get(0).get(0));
  }

  private boolean isOurs(Connection connection) throws SQLException {
    return find(connection, row).filter(found -> found.token().equals(token)).isPresent();
  }

  private boolean renew(Connection connection) throws SQLException {
    Heartbeat beat =
        new Heartbeat(
            holder, token, LeaseHolder.machine(), ProcessHandle.current().pid(), now(connection));
    row.put(connection, "name", NAME, "\"text\"", StateJson.write(beat));
    return true;
  }

  private synchronized void ifHeld(StateDatabase.Work<Boolean> work) {
    if (!closed) {
      LeaseRenewer.attempt(
          () -> database.write(connection -> isOurs(connection) && work.run(connection)));
    }
  }

  @Override
  public synchronized void close() {
    renewer.stop();
    ifHeld(connection -> row.delete(connection, "").isEmpty());
    closed = true;
    database.close();
  }
}
