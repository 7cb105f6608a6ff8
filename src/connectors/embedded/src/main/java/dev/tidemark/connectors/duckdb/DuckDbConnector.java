package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.embedded.DatabaseFile;
import dev.tidemark.connectors.embedded.EmbeddedConnector;
import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TargetConnection;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.TypeNames;
import java.sql.SQLException;
import java.util.stream.Stream;

/** The {@code duckdb} connector, which reads and writes DuckDB files. */
public final class DuckDbConnector extends EmbeddedConnector {
  private static final String TABLES =
      "SELECT schema_name, table_name, 1 FROM duckdb_tables() WHERE database_name ="
          + " current_database()";

  @Override
  public String name() {
    return TypeNames.DIALECT;
  }

  @Override
  public Source source(ReadSpec read) {
    DatabaseFile file = new DatabaseFile(read.connection());
    return new DuckDbSource(read, file, JdbcSession.toRead(new DuckDbDatabase(file, false), read));
  }

  @Override
  protected JdbcSession sessionFor(WriteSpec write) {
    return JdbcSession.toWrite(
        new DuckDbDatabase(new DatabaseFile(write.connection()), true), write);
  }

  @Override
  protected TargetConnection connect(WriteSpec write, JdbcSession session) {
    DatabaseFile file = new DatabaseFile(write.connection());
    DuckDbTargetTable table =
        new DuckDbTargetTable(
            session, file::exists, TableName.parse(write.entity(), write.place()));
    return new TargetConnection(write, session, table, new DuckDbStaging(write, session, table));
  }

  @Override
  public Catalog catalog(ConnectionSpec connection) {
    return new JdbcCatalog(
        new DuckDbDatabase(new DatabaseFile(connection), false), "main", TABLES) {
      /**
       * Includes the catalog, because a schema with the same name as its file would be ambiguous.
       */
      @Override
      protected Stream<String> nameParts(Table table) throws SQLException {
        return Stream.of(session.connection().getCatalog(), table.schema(), table.name());
      }
    };
  }
}
