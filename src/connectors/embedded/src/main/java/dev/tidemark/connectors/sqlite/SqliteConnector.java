package dev.tidemark.connectors.sqlite;

import dev.tidemark.connectors.embedded.DatabaseFile;
import dev.tidemark.connectors.embedded.EmbeddedConnector;
import dev.tidemark.connectors.embedded.StagingFiles;
import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TargetConnection;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;

/** The {@code sqlite} connector, which reads and writes SQLite files. */
public final class SqliteConnector extends EmbeddedConnector {
  static final String NAME = "sqlite";
  private static final String TABLES =
      "SELECT '', name, 1 FROM pragma_table_list WHERE schema = 'main' AND type IN ('table',"
          + " 'virtual') AND name NOT GLOB 'sqlite_*'";

  private static final String INDEXES =
      "SELECT i.name, i.\"unique\", c.name FROM pragma_index_list(?) i, pragma_index_info(i.name) c"
          + " WHERE origin <> 'pk' AND NOT partial ORDER BY i.name, seqno";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Source source(ReadSpec read) {
    DatabaseFile file = new DatabaseFile(read.connection());
    return new SqliteSource(read, file, JdbcSession.toRead(new SqliteDatabase(file, false), read));
  }

  @Override
  protected JdbcSession sessionFor(WriteSpec write) {
    return JdbcSession.toWrite(
        new SqliteDatabase(new DatabaseFile(write.connection()), true), write);
  }

  @Override
  protected TargetConnection connect(WriteSpec write, JdbcSession session) {
    DatabaseFile file = new DatabaseFile(write.connection());
    SqliteTargetTable table = new SqliteTargetTable(session, file, tableOf(write.entity()));
    return new TargetConnection(
        write, session, table, new StagingFiles(write, session, table, table::load));
  }

  /** SQLite has one schema, so any other dot is part of the table's name. */
  static String tableOf(String entity) {
    return entity.replaceFirst("^main\\.", "");
  }

  @Override
  public Catalog catalog(ConnectionSpec connection) {
    return new JdbcCatalog(new SqliteDatabase(new DatabaseFile(connection), false), "", TABLES) {
      @Override
      protected Table table(String schema, String name, String usual, boolean hasUniqueKey) {
        return new Table(schema, name, name.replaceFirst("^(?=main\\.)", "main."), true, true);
      }

      @Override
      public List<TableConstraints.Index> indexes(Table table) {
        return indexesOf(session.rows(INDEXES, List.of(table.name())));
      }
    };
  }
}
