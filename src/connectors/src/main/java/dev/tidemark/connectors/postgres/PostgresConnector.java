package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.connectors.jdbc.TableSink;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.DataLocation;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import java.util.List;
import java.util.Optional;

/** The {@code postgres} connector. */
public final class PostgresConnector implements ConnectorFactory {
  static final String NAME = "postgres";

  /** A session that may write, for keeping state in. */
  public static JdbcSession session(ConnectionSpec connection) {
    return JdbcSession.open(new PostgresDatabase(connection, false));
  }

  /** Whether a pooler such as PgBouncer stands between this session and the server. */
  public static boolean isPooled(JdbcSession session) {
    return PostgresInspector.isPooled(session);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return PostgresDatabase.OPTIONS;
  }

  @Override
  public List<Option<?>> readOptions() {
    return List.of(
        DatabaseReadSupport.QUERY,
        KeyRangeSplitter.COLUMN,
        KeyRangeSplitter.COUNT,
        Publications.OPTION,
        ReadSpec.ROW_SECURITY);
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of();
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Host(new PostgresDatabase(connection, true).address());
  }

  @Override
  public boolean writesTables() {
    return true;
  }

  @Override
  public boolean passesWireFormat(Column column) {
    // Only built-in types have a native name here, and their binary form is the same on any server.
    return column.sqlIn(NAME).isPresent();
  }

  @Override
  public Column asLogged(Column column) {
    return PostgresTypes.asLogged(column);
  }

  @Override
  public Optional<ChangeLog> log(ReadSpec read, String project) {
    return Optional.of(new PostgresLog(read, project));
  }

  @Override
  public Source source(ReadSpec read) {
    ChangeLogSupport.check(read, List.of(Publications.OPTION), List.of(DatabaseReadSupport.QUERY));
    return new PostgresSource(
        read, JdbcSession.toRead(new PostgresDatabase(read.connection(), true), read));
  }

  @Override
  public Sink sink(WriteSpec write) {
    JdbcSession session =
        JdbcSession.toWrite(new PostgresDatabase(write.connection(), false), write);
    PostgresTargetTable table =
        new PostgresTargetTable(session, TableName.parse(write.entity(), write.place()));
    return new TableSink(
        write, session, table, new PostgresStaging(session, table, write.project()));
  }
}
