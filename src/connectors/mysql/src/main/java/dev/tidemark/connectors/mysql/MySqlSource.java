package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.toMap;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcRelation;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SqlChecksums;
import dev.tidemark.connectors.mysql.MySqlCatalog.TableIndex;
import dev.tidemark.spi.RowChecksums;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads a table, a view or a query. It needs SELECT, and PROCESS to detect late commits. */
final class MySqlSource implements Source {
  private static final int COMMAND_DENIED = 1142;

  private final ReadSpec read;
  private final MySqlDatabase database;
  private final JdbcSession session;
  private final boolean isQuery;
  private final String sql;
  private @Nullable JdbcRelation relation;

  MySqlSource(ReadSpec read) {
    this.read = read;
    database = new MySqlDatabase(read.connection(), false);
    session = JdbcSession.toRead(database, read);
    Optional<String> query = DatabaseReadSupport.query(read);
    isQuery = query.isPresent();
    sql = query.orElseGet(() -> BinlogTable.of(session, read, database.database()).sql());
  }

  private JdbcRelation relation() {
    if (relation == null) {
      List<MySqlColumn> found =
          isQuery
              ? MySqlCatalog.resultColumns(session, "SELECT * FROM " + sql)
              : MySqlCatalog.columns(session, sql);
      if (found.isEmpty()) {
        throw noSuchTable(session, read);
      }
      List<String> key = MySqlCatalog.primaryKey(indexes());
      Map<String, String> types =
          found.stream().collect(toMap(MySqlColumn::name, MySqlColumn::type));
      Schema schema = new Schema(found.stream().map(this::column).toList());
      List<String> visibleKey = types.keySet().containsAll(key) ? key : List.of();
      relation = new JdbcRelation(read, session, new MySqlDialect(types), sql, schema, visibleKey);
    }
    return relation;
  }

  static TidemarkException noSuchTable(JdbcSession session, ReadSpec read) {
    return DatabaseReadSupport.noSuchTable(
        read,
        session.column("SHOW TABLES").stream()
            .filter(name -> !name.startsWith("tidemark_"))
            .toList());
  }

  /**
   * A query's columns get no native type, because it is not fully known. Nor does json, because
   * MySQL and MariaDB mean different things by it.
   */
  private Column column(MySqlColumn found) {
    boolean isOwn = !isQuery && !found.type().equals("json");
    return new Column(
        found.name(),
        MySqlTypes.parse(found.type()),
        isOwn ? new NativeType(MySqlConnector.NAME, found.type()) : null);
  }

  /** A query has no indexes. A user with a grant on only some columns cannot list the indexes. */
  private List<TableIndex> indexes() {
    if (isQuery) {
      return List.of();
    }
    return OptionalQueries.unless(Set.of(COMMAND_DENIED), () -> MySqlCatalog.indexes(session, sql))
        .orElse(List.of());
  }

  /** MySQL has no identifier that survives a failover, so the address identifies the server. */
  @Override
  public Description describe() {
    return relation().describe("mysql:" + database.database() + " at " + database.address());
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    // A number that we stored as text does not sort in numeric order.
    Column column =
        relation().columns().require(cursor.column(), read.key().toString(), read.place());
    return column.sqlIn(MySqlConnector.NAME).filter(MySqlTypes::isText).isPresent()
        ? Optional.empty()
        : Optional.of(relation().cursorStatistics(cursor));
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int maxSplits) {
    return relation().split(comparable(scan), workers, maxSplits);
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    return relation().read(comparable(scan), split);
  }

  private ScanRequest comparable(ScanRequest scan) {
    CursorRange range = scan.range();
    return range == null || cursorStatistics(range.cursor()).isPresent()
        ? scan
        : new ScanRequest(scan.columns(), null);
  }

  @Override
  public Optional<RowChecksums> checksums() {
    return Optional.of(new SqlChecksums(session, sql, MySqlDialect::backticks, MySqlSource::hash));
  }

  /** CONCAT gives NULL for a row that is too long. That row gets a random hash, to never match. */
  private static String hash(Schema columns) {
    StringJoiner values = new StringJoiner(", ");
    for (Column column : columns.columns()) {
      String name = MySqlDialect.backticks(column.name());
      String bytes =
          "CAST(" + name + (column.kind() == TypeKind.FLOAT ? " * 1e0" : "") + " AS BINARY)";
      values.add("IFNULL(LENGTH(" + bytes + "), '-'), ':', IFNULL(" + bytes + ", '')");
    }
    return "CAST(IFNULL(CONV(LEFT(SHA2(CONCAT("
        + values
        + "), 256), 15), 16, 10), FLOOR(RAND() * 1e15)) AS UNSIGNED)";
  }

  @Override
  public Optional<ZonedDateTime> now() {
    List<String> row =
        session
            .rows(
                "SELECT CAST(UTC_TIMESTAMP(6) AS CHAR), CAST(CONVERT_TZ(UTC_TIMESTAMP(6), '+00:00',"
                    + " @@global.time_zone) AS CHAR), IF(@@global.time_zone = 'SYSTEM',"
                    + " @@system_time_zone, @@global.time_zone)")
            .get(0);
    return Optional.of(ServerSettings.clock(row.get(0), row.get(1), row.get(2)));
  }

  @Override
  public Set<Transaction> openTransactions() {
    return new MySqlOpenTransactions(session).open();
  }

  @Override
  public List<Problem> cursorWarnings(Cursor cursor) {
    List<Problem> warnings = new ArrayList<>();
    new MySqlOpenTransactions(session)
        .whyIncomplete()
        .ifPresent(why -> warnings.add(DatabaseReadSupport.lateCommits(read, why)));
    List<String> indexed = indexes().stream().map(index -> index.columns().get(0)).toList();
    // A view has no indexes at all, and gets no warning.
    if (!indexed.isEmpty() && !indexed.contains(cursor.column())) {
      String fix =
          "ALTER TABLE " + sql + " ADD INDEX (" + MySqlDialect.backticks(cursor.column()) + ")";
      warnings.add(DatabaseReadSupport.unindexed(read, cursor, fix));
    }
    return warnings;
  }

  @Override
  public void close() {
    session.close();
  }
}
