package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcConnector;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.PostgresSessionInspector;
import dev.tidemark.connectors.jdbc.ServerSettings;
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
import dev.tidemark.spi.SupportsOverlap;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.crypto.Mac;
import org.postgresql.Driver;

/** The {@code postgres} connector, which reads and writes PostgreSQL tables and reads their log. */
public final class PostgresConnector extends JdbcConnector
    implements SupportsChangeLog, SupportsJdbc, SupportsOverlap {
  static final String NAME = "postgres";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Set<Capability> capabilities() {
    return capabilitiesWith(Capability.STAGES_WHILE_PUBLISHING, Capability.SHARED_SNAPSHOTS);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return PostgresDatabase.OPTIONS;
  }

  @Override
  public List<Option<?>> readOptions() {
    return Option.concat(super.readOptions(), List.of(Publications.OPTION, ReadSpec.ROW_SECURITY));
  }

  @Override
  public List<Option<?>> writeOptions() {
    return List.of(ShardableStage.PUBLISH_CONNECTIONS);
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return new DataLocation.Host(new PostgresDatabase(connection, true).address());
  }

  @Override
  public String storeName(ConnectionSpec connection) {
    String address = new PostgresDatabase(connection, true).address();
    return NAME
        + "://"
        + address.replaceFirst("^localhost:", "127.0.0.1:")
        + "/"
        + connection.options().get(ServerSettings.DATABASE);
  }

  /** The first login needs these classes, and the server usually asks for SCRAM. */
  @Override
  public void warmUp() {
    try {
      Mac.getInstance("HmacSHA256");
      new Driver().acceptsURL("jdbc:postgresql://localhost/");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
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
  public ChangeLog log(ReadSpec read, String project) {
    return new PostgresChangeLog(read, project);
  }

  @Override
  public Source source(ReadSpec read) {
    ChangeLogSupport.checkOptions(read, List.of(Publications.OPTION), List.of(ReadSpec.QUERY));
    return new PostgresSource(
        read, JdbcSession.toRead(new PostgresDatabase(read.connection(), true), read));
  }

  @Override
  public Sink sink(WriteSpec write) {
    return TableSink.withShards(write, this::connect);
  }

  @Override
  protected JdbcSession sessionFor(WriteSpec write) {
    return JdbcSession.toWrite(new PostgresDatabase(write.connection(), false), write);
  }

  @Override
  protected TargetConnection connect(WriteSpec write, JdbcSession session) {
    PostgresTargetTable table =
        new PostgresTargetTable(session, TableName.parse(write.entity(), write.place()));
    return new TargetConnection(write, session, table, new PostgresStaging(session, table, write));
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:postgresql:");
  }

  @Override
  public Optional<UrlSettings> parseUrl(String url) {
    return new PostgresUrlParser().parse(url);
  }

  @Override
  public Catalog catalog(ConnectionSpec connection) {
    return new PostgresCatalog(new PostgresDatabase(connection, false));
  }

  @Override
  public JdbcLink link(ConnectionSpec connection) {
    return new Link(JdbcSession.open(new PostgresDatabase(connection, false)));
  }

  private record Link(JdbcSession session) implements JdbcLink {
    @Override
    public Connection connection() {
      return session.connection();
    }

    @Override
    public void beginWithTimeouts() {
      session.execute("BEGIN");
    }

    @Override
    public boolean isPooled() {
      return PostgresSessionInspector.isPooled(session);
    }

    @Override
    public void close() {
      session.close();
    }
  }
}
