package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.connectors.jdbc.JdbcConnector;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ShardableStage;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.TableSink;
import dev.tidemark.connectors.jdbc.TargetConnection;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsChangeLog;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import dev.tidemark.spi.SupportsJdbc;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;
import java.util.Optional;

/** The {@code sqlserver} connector, which reads and writes tables and reads their change tables. */
public final class SqlServerConnector extends JdbcConnector
    implements SupportsChangeLog, SupportsJdbc {
  static final String NAME = "sqlserver";
  private static final String TABLES =
      "SELECT TABLE_SCHEMA, TABLE_NAME, 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_TYPE = 'BASE"
          + " TABLE' AND OBJECTPROPERTY(OBJECT_ID(QUOTENAME(TABLE_SCHEMA) + '.' +"
          + " QUOTENAME(TABLE_NAME)), 'IsMSShipped') = 0";

  private static final String INDEXES =
      "SELECT i.index_id, CAST(is_unique AS int), COL_NAME(i.object_id, column_id) FROM sys.indexes"
          + " i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id"
          + " WHERE i.object_id = OBJECT_ID({}) AND i.type IN (1, 2) AND is_primary_key = 0 AND"
          + " has_filter = 0 AND is_disabled = 0 AND key_ordinal > 0 ORDER BY 1, key_ordinal";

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
    return Option.concat(
        super.readOptions(),
        List.of(
            ProcedureCall.PROCEDURE,
            ProcedureCall.PARAMETERS,
            CaptureInstances.OPTION,
            ReadSpec.ROW_SECURITY,
            ReadSpec.MASKED_VALUES));
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of(
        SqlServerStaging.TABLOCK,
        SqlServerTableDefinition.COLUMNS,
        ShardableStage.PUBLISH_CONNECTIONS);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Host(new SqlServerDatabase(connection, false).address());
  }

  @Override
  public ChangeLog log(ReadSpec read, String project) {
    return new SqlServerChangeLog(read);
  }

  @Override
  public Source source(ReadSpec read) {
    ChangeLogSupport.checkOptions(
        read, List.of(CaptureInstances.OPTION), List.of(ReadSpec.QUERY, ProcedureCall.PROCEDURE));
    ChangeLogSupport.refuseSlot(read);
    SqlServerDatabase database = SqlServerDatabase.of(read.connection());
    return read.options().has(ProcedureCall.PROCEDURE)
        ? new ProcedureSource(read, database)
        : new SqlServerTableSource(read, database);
  }

  @Override
  public Sink sink(WriteSpec write) {
    return TableSink.withShards(write, this::connect);
  }

  @Override
  protected JdbcSession sessionFor(WriteSpec write) {
    return JdbcSession.toWrite(SqlServerDatabase.of(write.connection()).forSink(), write);
  }

  @Override
  protected TargetConnection connect(WriteSpec write, JdbcSession session) {
    SqlServerDatabase database = SqlServerDatabase.of(write.connection()).forSink();
    SqlServerTargetTable table = new SqlServerTargetTable(session, write);
    return new TargetConnection(
        write,
        session,
        table,
        new SqlServerStaging(session, table, write, database.commandTimeout()));
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:sqlserver:");
  }

  @Override
  public Optional<UrlSettings> parseUrl(String url) {
    return new SqlServerUrlParser().parse(url);
  }

  @Override
  public Catalog catalog(ConnectionSpec connection) {
    return new JdbcCatalog(SqlServerDatabase.of(connection), "dbo", TABLES) {
      @Override
      public List<TableConstraints.Index> indexes(Table table) {
        String name = TSql.text(new TableName(table.schema(), table.name()).sql());
        return indexesOf(session.rows(SqlTemplate.PLAIN.of(INDEXES, name)));
      }
    };
  }

  @Override
  public JdbcLink link(ConnectionSpec connection) {
    return JdbcSession.open(SqlServerDatabase.of(connection));
  }
}
