package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.Timeouts;
import dev.tidemark.spi.problem.Problem;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Connects to a database in the mode that can stream its log. */
record ReplicationConnection(PostgresDatabase database) implements Database {
  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    // No pooler shares a replication connection, so its settings may last for the session.
    return database
        .configuration(";replication=database;preferQueryMode=simple;assumeMinServerVersion=9.4")
        .withConnectionInitSqls(List.of(database.settings().forSession()));
  }

  @Override
  public Timeouts timeouts() {
    return database.timeouts();
  }

  @Override
  public boolean usesWatchedSockets() {
    return true;
  }

  @Override
  public Optional<SessionInspector> inspector() {
    return database.inspector();
  }

  @Override
  public Database forInspection() {
    return database;
  }

  @Override
  public Problem connectFailure(SQLException e) {
    return database.connectFailure(e);
  }

  @Override
  public boolean isTransient(SQLException e) {
    return database.isTransient(e);
  }

  @Override
  public String reason(SQLException e) {
    return database.reason(e);
  }
}
