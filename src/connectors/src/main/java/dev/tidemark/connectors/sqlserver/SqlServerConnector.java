package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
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
import java.util.List;
import java.util.Optional;

/** The {@code sqlserver} connector. */
public final class SqlServerConnector implements ConnectorFactory {
  static final String NAME = "sqlserver";

  /**
   * A session for keeping state in. It quotes names in double quotes, and an error ends its
   * transaction.
   */
  public static JdbcSession session(ConnectionSpec connection) {
    return JdbcSession.open(SqlServerDatabase.of(connection));
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return SqlServerDatabase.OPTIONS;
  }

  @Override
  public List<Option<?>> readOptions() {
    return List.of(
        DatabaseReadSupport.QUERY,
        KeyRangeSplitter.COLUMN,
        KeyRangeSplitter.COUNT,
        ProcedureCall.PROCEDURE,
        ProcedureCall.PARAMETERS,
        CaptureInstances.OPTION,
        ReadSpec.ROW_SECURITY,
        ReadSpec.MASKED_VALUES);
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of(SqlServerStaging.TABLOCK, SqlServerTableDefinition.COLUMNS);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Host(new SqlServerDatabase(connection, false).address());
  }

  @Override
  public boolean writesTables() {
    return true;
  }

  @Override
  public Optional<ChangeLog> log(ReadSpec read, String project) {
    return Optional.of(new SqlServerLog(read));
  }

  @Override
  public Source source(ReadSpec read) {
    ChangeLogSupport.check(
        read,
        List.of(CaptureInstances.OPTION),
        List.of(DatabaseReadSupport.QUERY, ProcedureCall.PROCEDURE));
    ChangeLogSupport.refuseSlot(read);
    SqlServerDatabase database = SqlServerDatabase.of(read.connection());
    return read.options().has(ProcedureCall.PROCEDURE)
        ? new ProcedureSource(read, database)
        : new TableSource(read, database);
  }

  @Override
  public Sink sink(WriteSpec write) {
    SqlServerDatabase database = SqlServerDatabase.of(write.connection()).forSink();
    JdbcSession session = JdbcSession.toWrite(database, write);
    SqlServerTargetTable table = new SqlServerTargetTable(session, write);
    return new TableSink(
        write,
        session,
        table,
        new SqlServerStaging(session, table, write, database.commandTimeout()));
  }
}
