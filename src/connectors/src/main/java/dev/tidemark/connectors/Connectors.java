package dev.tidemark.connectors;

import dev.tidemark.connectors.duckdb.DuckDbConnector;
import dev.tidemark.connectors.files.FilesConnector;
import dev.tidemark.connectors.generic.GenericConnector;
import dev.tidemark.connectors.mysql.MySqlConnector;
import dev.tidemark.connectors.postgres.PostgresConnector;
import dev.tidemark.connectors.sqlite.SqliteConnector;
import dev.tidemark.connectors.sqlserver.SqlServerConnector;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.project.ConnectionSpec;
import java.util.List;
import java.util.stream.Stream;

/** Every connector. A new system is one package and one entry here. */
public final class Connectors {
  public static final List<ConnectorFactory> ALL =
      Stream.<ConnectorFactory>concat(
              Stream.of(
                  new PostgresConnector(),
                  new MySqlConnector(),
                  new SqlServerConnector(),
                  new SqliteConnector(),
                  new DuckDbConnector(),
                  new GenericConnector()),
              FilesConnector.ALL.stream())
          .toList();

  private Connectors() {}

  public static ConnectorFactory of(ConnectionSpec connection) {
    return ALL.stream()
        .filter(connector -> connector.name().equals(connection.connector()))
        .findFirst()
        .orElseThrow();
  }
}
