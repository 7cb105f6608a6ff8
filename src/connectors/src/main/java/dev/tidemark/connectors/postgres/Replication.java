package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.core.problem.Problem;
import java.sql.SQLException;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Connects to a database in the mode that can stream its log. */
record Replication(PostgresDatabase database) implements Database {
  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    return database.configuration(
        ";replication=database;preferQueryMode=simple;assumeMinServerVersion=9.4");
  }

  @Override
  public Problem refused(SQLException e) {
    return database.refused(e);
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
