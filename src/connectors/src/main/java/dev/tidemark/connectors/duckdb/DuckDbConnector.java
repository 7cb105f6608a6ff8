package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.jdbc.DatabaseFile;
import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.connectors.jdbc.TableSink;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.TypeNames;
import java.util.List;

/** The {@code duckdb} connector. */
public final class DuckDbConnector implements ConnectorFactory {
  /** A session that only reads. */
  public static JdbcSession session(ConnectionSpec connection) {
    return JdbcSession.open(new DuckDbDatabase(new DatabaseFile(connection), false));
  }

  @Override
  public String name() {
    return TypeNames.DIALECT;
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
    return new DuckDbSource(read, file, JdbcSession.toRead(new DuckDbDatabase(file, false), read));
  }

  @Override
  public Sink sink(WriteSpec write) {
    DatabaseFile file = new DatabaseFile(write.connection());
    JdbcSession session = JdbcSession.toWrite(new DuckDbDatabase(file, true), write);
    DuckDbTargetTable table =
        new DuckDbTargetTable(session, file, TableName.parse(write.entity(), write.place()));
    return new TableSink(write, session, table, new DuckDbStaging(write, session, table));
  }
}
