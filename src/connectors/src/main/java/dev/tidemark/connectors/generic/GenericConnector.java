package dev.tidemark.connectors.generic;

import static java.util.Objects.requireNonNullElse;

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
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code jdbc} connector. */
public final class GenericConnector implements ConnectorFactory {
  static final String NAME = "jdbc";

  private static final Pattern ADDRESS =
      Pattern.compile("(?:@//|//|@)([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d+))?");

  /** A connection for a caller that explains its statements' failures itself. */
  public static JdbcSession session(ConnectionSpec connection) {
    return JdbcSession.open(new GenericDatabase(connection));
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return GenericDatabase.OPTIONS;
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
  public DataLocation locate(ConnectionSpec connection) {
    Matcher address = ADDRESS.matcher(DriverUrl.of(connection).shown());
    return address.find()
        ? new DataLocation.Host(
            address.group(1) + ":" + requireNonNullElse(address.group(2), "0"),
            new GenericDatabase(connection).jars().stream().map(Path::of).toList())
        : new DataLocation.Embedded();
  }

  @Override
  public boolean writesTables() {
    return true;
  }

  @Override
  public Source source(ReadSpec read) {
    return new GenericSource(
        read, JdbcSession.toRead(new GenericDatabase(read.connection()), read));
  }

  @Override
  public Sink sink(WriteSpec write) {
    JdbcSession session = JdbcSession.toWrite(new GenericDatabase(write.connection()), write);
    GenericTargetTable table =
        new GenericTargetTable(session, TableName.parse(write.entity(), write.place()));
    return new TableSink(
        write, session, table, new GenericStaging(session, table, write.project()));
  }
}
