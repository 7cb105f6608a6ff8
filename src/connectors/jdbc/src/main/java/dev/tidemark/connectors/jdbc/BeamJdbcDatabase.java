package dev.tidemark.connectors.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** A database whose connections come from a data source that Beam's JDBC module builds. */
public interface BeamJdbcDatabase extends Database {
  /** Returns the connection settings. Secrets are looked up here, in the process that connects. */
  JdbcIO.DataSourceConfiguration configuration();

  @Override
  default DatabaseLogin login() {
    DataSource pool = configuration().buildDatasource();
    return new DatabaseLogin() {
      @Override
      public Connection connect() throws SQLException {
        try {
          return pool.getConnection();
        } catch (SQLException e) {
          throw e.getCause() instanceof SQLException driver ? driver : e;
        }
      }

      @Override
      public void close() {
        IdleConnections.closeQuietly(pool);
      }
    };
  }
}
