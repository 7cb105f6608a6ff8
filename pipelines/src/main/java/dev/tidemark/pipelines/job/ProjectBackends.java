package dev.tidemark.pipelines.job;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.mysql.MySqlConnector;
import dev.tidemark.connectors.postgres.PostgresConnector;
import dev.tidemark.connectors.sqlserver.SqlServerConnector;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.RetrySettings;
import dev.tidemark.core.project.StateSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.firestore.FirestoreStateStore;
import dev.tidemark.state.jdbc.JdbcLink;
import dev.tidemark.state.jdbc.JdbcStateStore;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Optional;

/** The real connectors, and the state store that {@code project.yml} chooses. */
record ProjectBackends(StateSpec spec, String project) implements Backends {
  @Override
  public StateStore state() {
    if (spec instanceof StateSpec.Server server) {
      ConnectionSpec connection = server.connection();
      return JdbcStateStore.onServer(
          connection.connector(),
          () -> new SessionLink(session(connection), connection.connector().equals("postgres")),
          RetrySettings.of(connection),
          server.schema(),
          project);
    }
    return spec instanceof StateSpec.Firestore firestore
        ? new FirestoreStateStore(firestore, project)
        : JdbcStateStore.sqlite(Path.of(((StateSpec.Local) spec).directory()), project);
  }

  @Override
  public Optional<ChangeLog> log(ReadSpec read) {
    return Connectors.of(read.connection()).log(read, project);
  }

  private static JdbcSession session(ConnectionSpec connection) {
    return switch (connection.connector()) {
      case "mysql" -> MySqlConnector.session(connection);
      case "sqlserver" -> SqlServerConnector.session(connection);
      default -> PostgresConnector.session(connection);
    };
  }

  private record SessionLink(JdbcSession session, boolean isPostgres) implements JdbcLink {
    @Override
    public void beginWithTimeouts() {
      session.execute("BEGIN");
    }

    @Override
    public boolean isPooled() {
      return isPostgres && PostgresConnector.isPooled(session);
    }

    @Override
    public Connection connection() {
      return session.connection();
    }

    @Override
    public void close() {
      session.close();
    }
  }
}
