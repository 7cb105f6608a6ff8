package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.DatabaseLogin;
import dev.tidemark.connectors.jdbc.SessionInspector;
import dev.tidemark.connectors.jdbc.Timeouts;
import dev.tidemark.spi.problem.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Properties;

/** Connects to a database in the mode that can stream its log. */
record ReplicationConnection(PostgresDatabase database) implements Database {
  @Override
  public DatabaseLogin login() {
    Properties properties = database.properties();
    properties.setProperty("replication", "database");
    properties.setProperty("preferQueryMode", "simple");
    properties.setProperty("assumeMinServerVersion", "9.4");
    return () -> database.connect(properties);
  }

  /** No pooler shares a replication connection, so its settings may last for the session. */
  @Override
  public void checkLogin(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(database.settings().forSession());
    }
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
