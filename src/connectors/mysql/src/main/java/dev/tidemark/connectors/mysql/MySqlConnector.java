package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.connectors.jdbc.JdbcConnector;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ShardableStage;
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
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The {@code mysql} connector, which serves MariaDB too. */
public final class MySqlConnector extends JdbcConnector implements SupportsChangeLog, SupportsJdbc {
  static final String NAME = "mysql";
  private static final String TABLES =
      "SELECT '', table_name, 1 FROM information_schema.tables WHERE table_schema = database() AND"
          + " table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";

  private static final String INDEXES =
      "SELECT index_name, 1 - non_unique, CASE WHEN sub_part IS NULL THEN column_name END FROM"
          + " information_schema.statistics WHERE table_schema = database() AND table_name = ? AND"
          + " index_name <> 'PRIMARY' AND index_type IN ('BTREE', 'HASH') ORDER BY index_name,"
          + " seq_in_index";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Set<Capability> capabilities() {
    return capabilitiesWith(Capability.STAGES_WHILE_PUBLISHING);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return MySqlDatabase.OPTIONS;
  }

  @Override
  public List<Option<?>> readOptions() {
    return Option.concat(super.readOptions(), List.of(CascadeDetector.ON_CASCADE));
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of(ShardableStage.PUBLISH_CONNECTIONS);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Host(new MySqlDatabase(connection, false).address());
  }

  @Override
  public ChangeLog log(ReadSpec read, String project) {
    return new MySqlChangeLog(read);
  }

  @Override
  public Source source(ReadSpec read) {
    ChangeLogSupport.checkOptions(
        read, List.of(CascadeDetector.ON_CASCADE), List.of(ReadSpec.QUERY));
    ChangeLogSupport.refuseSlot(read);
    return new MySqlSource(read);
  }

  @Override
  public Sink sink(WriteSpec write) {
    return TableSink.withShards(write, this::connect);
  }

  @Override
  protected JdbcSession sessionFor(WriteSpec write) {
    return JdbcSession.toWrite(new MySqlDatabase(write.connection(), true), write);
  }

  @Override
  protected TargetConnection connect(WriteSpec write, JdbcSession session) {
    MySqlDatabase database = new MySqlDatabase(write.connection(), true);
    TableName name = TableName.parse(write.entity(), write.place());
    MySqlTargetTable table =
        new MySqlTargetTable(
            session, requireNonNullElse(name.schema(), database.database()), name.table());
    return new TargetConnection(
        write, session, table, new MySqlStaging(session, table, write.project()));
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:mysql:", "jdbc:mariadb:");
  }

  @Override
  public Optional<UrlSettings> parseUrl(String url) {
    return new MySqlUrlParser().parse(url);
  }

  @Override
  public Catalog catalog(ConnectionSpec connection) {
    return new JdbcCatalog(new MySqlDatabase(connection, true), "", TABLES) {
      @Override
      public List<TableConstraints.Index> indexes(Table table) {
        return indexesOf(session.rows(INDEXES, List.of(table.name())));
      }
    };
  }

  @Override
  public JdbcLink link(ConnectionSpec connection) {
    return JdbcSession.open(new MySqlDatabase(connection, true));
  }
}
