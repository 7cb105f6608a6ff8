package dev.tidemark.connectors.sqlite;

import dev.tidemark.connectors.jdbc.DatabaseFile;
import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.StagingFiles;
import dev.tidemark.connectors.jdbc.TableSink;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import java.util.List;

/** The {@code sqlite} connector. */
public final class SqliteConnector implements ConnectorFactory {
  static final String NAME = "sqlite";

  /** A session that only reads. */
  public static JdbcSession session(ConnectionSpec connection) {
    return JdbcSession.open(new SqliteDatabase(new DatabaseFile(connection), false));
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(DatabaseFile.PATH);
  }

  @Override
  public List<Option<?>> readOptions() {
    return List.of(DatabaseReadSupport.QUERY, KeyRangeSplitter.COLUMN, KeyRangeSplitter.COUNT);
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of();
  }

  @Override
  public boolean writesTables() {
    return true;
  }

  @Override
  public Source source(ReadSpec read) {
    DatabaseFile file = new DatabaseFile(read.connection());
    return new SqliteSource(read, file, JdbcSession.toRead(new SqliteDatabase(file, false), read));
  }

  @Override
  public Sink sink(WriteSpec write) {
    DatabaseFile file = new DatabaseFile(write.connection());
    JdbcSession session = JdbcSession.toWrite(new SqliteDatabase(file, true), write);
    SqliteTargetTable table = new SqliteTargetTable(session, file, tableOf(write.entity()));
    return new TableSink(
        write, session, table, new StagingFiles(write, session, table, table::load));
  }

  /** SQLite has one schema, so any other dot is part of the table's name. */
  static String tableOf(String entity) {
    return entity.replaceFirst("^main\\.", "");
  }
}
