package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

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
import java.util.List;
import java.util.Optional;

/** The {@code mysql} connector, which serves MariaDB too. */
public final class MySqlConnector implements ConnectorFactory {
  static final String NAME = "mysql";

  /**
   * A session that may write, for keeping state in. It is strict, quotes names in double quotes,
   * and has no backslash escapes.
   */
  public static JdbcSession session(ConnectionSpec connection) {
    return JdbcSession.open(new MySqlDatabase(connection, true));
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return MySqlDatabase.OPTIONS;
  }

  @Override
  public List<Option<?>> readOptions() {
    return List.of(
        DatabaseReadSupport.QUERY,
        KeyRangeSplitter.COLUMN,
        KeyRangeSplitter.COUNT,
        CascadeDetector.ON_CASCADE);
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of();
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Host(new MySqlDatabase(connection, false).address());
  }

  @Override
  public boolean writesTables() {
    return true;
  }

  @Override
  public Optional<ChangeLog> log(ReadSpec read, String project) {
    return Optional.of(new MySqlLog(read));
  }

  @Override
  public Source source(ReadSpec read) {
    ChangeLogSupport.check(
        read, List.of(CascadeDetector.ON_CASCADE), List.of(DatabaseReadSupport.QUERY));
    ChangeLogSupport.refuseSlot(read);
    MySqlDatabase database = new MySqlDatabase(read.connection(), false);
    return new MySqlSource(read, database, JdbcSession.toRead(database, read));
  }

  @Override
  public Sink sink(WriteSpec write) {
    MySqlDatabase database = new MySqlDatabase(write.connection(), true);
    JdbcSession session = JdbcSession.toWrite(database, write);
    TableName name = TableName.parse(write.entity(), write.place());
    MySqlTargetTable table =
        new MySqlTargetTable(
            session, requireNonNullElse(name.schema(), database.database()), name.table());
    return new TableSink(write, session, table, new MySqlStaging(session, table, write.project()));
  }
}
