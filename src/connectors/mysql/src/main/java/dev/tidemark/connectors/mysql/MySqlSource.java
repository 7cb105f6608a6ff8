package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcRelation;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SqlChecksums;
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
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.sql.SQLException;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table, a view or a query. It needs SELECT, and PROCESS to see the transactions that
 * commit late.
 */
final class MySqlSource implements Source {
  private static final int COMMAND_DENIED = 1142;

  private final ReadSpec read;
  private final MySqlDatabase database;
  private final JdbcSession session;
  private final boolean isQuery;
  private final String sql;
  private @Nullable JdbcRelation relation;

  MySqlSource(ReadSpec read, MySqlDatabase database, JdbcSession session) {
    this.read = read;
    this.database = database;
    this.session = session;
    isQuery = DatabaseReadSupport.query(read).isPresent();
    sql =
        DatabaseReadSupport.query(read)
            .orElseGet(
                () -> {
                  TableName name = TableName.parse(read.entity(), read.place());
                  return MySqlDialect.backticks(
                          requireNonNullElse(name.schema(), database.database()))
                      + "."
                      + MySqlDialect.backticks(name.table());
                });
  }

  private JdbcRelation relation() {
    if (relation == null) {
      List<MySqlColumn> found =
          isQuery ? MySqlColumn.ofQuery(session, sql) : MySqlColumn.ofTable(session, sql);
      if (found.isEmpty()) {
        throw noSuchTable(session, read);
      }
      List<String> key =
          indexes().stream()
              .filter(row -> row.get(2).equals("PRIMARY"))
              .map(row -> row.get(4))
              .toList();
      boolean seesKey = found.stream().map(MySqlColumn::name).toList().containsAll(key);
      relation =
          new JdbcRelation(
              read,
              session,
              new MySqlDialect(
                  found.stream().collect(Collectors.toMap(MySqlColumn::name, MySqlColumn::type))),
              sql,
              new Schema(found.stream().map(this::column).toList()),
              seesKey ? key : List.of());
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
   * A query's types are not known in full, and JSON is spelled by the target, since the two servers
   * mean different things by it.
   */
  private Column column(MySqlColumn found) {
    boolean isOwn = !isQuery && !found.type().equals("json");
    return new Column(
        found.name(),
        MySqlTypes.parse(found.type()),
        isOwn ? new NativeType(MySqlConnector.NAME, found.type()) : null);
  }

  /** Table, Non_unique, Key_name, Seq_in_index, Column_name and more, in each index's order. */
  private List<List<String>> indexes() {
    try {
      return isQuery ? List.of() : session.rows("SHOW INDEX FROM " + sql);
    } catch (TidemarkException e) {
      // A grant on some columns does not show the indexes.
      if (e.getCause() instanceof SQLException cause && cause.getErrorCode() == COMMAND_DENIED) {
        return List.of();
      }
      throw e;
    }
  }

  /** The servers have no identifier that survives a failover, so the address stands for one. */
  @Override
  public Description describe() {
    return relation().describe("mysql:" + database.database() + " at " + database.address());
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    // A number that we stored as text does not sort as one.
    Column column =
        relation().columns().require(cursor.column(), read.key().toString(), read.place());
    return column.sqlIn(MySqlConnector.NAME).filter(MySqlTypes::isText).isPresent()
        ? Optional.empty()
        : Optional.of(relation().axis(cursor));
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int most) {
    return relation().divide(comparable(scan), workers, most);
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

  /** A row that is too long to join gives NULL, which must not equal anything. */
  private static String hash(Schema columns) {
    String values =
        columns.columns().stream()
            .map(
                column ->
                    "CAST("
                        + MySqlDialect.backticks(column.name())
                        + (column.kind() == TypeKind.FLOAT ? " * 1e0" : "")
                        + " AS BINARY)")
            .map(value -> "IFNULL(LENGTH(" + value + "), '-'), ':', IFNULL(" + value + ", '')")
            .collect(joining(", "));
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
    List<Problem> advice = new ArrayList<>();
    new MySqlOpenTransactions(session)
        .blindSpot()
        .ifPresent(why -> advice.add(DatabaseReadSupport.lateCommits(read, why)));
    List<List<String>> indexes = indexes();
    // A view has no indexes of its own, and nor does it have a primary key.
    if (!indexes.isEmpty()
        && indexes.stream()
            .noneMatch(row -> row.get(3).equals("1") && row.get(4).equals(cursor.column()))) {
      advice.add(
          DatabaseReadSupport.unindexed(
              read,
              cursor,
              "ALTER TABLE "
                  + sql
                  + " ADD INDEX ("
                  + MySqlDialect.backticks(cursor.column())
                  + ")"));
    }
    return advice;
  }

  @Override
  public void close() {
    session.close();
  }
}
