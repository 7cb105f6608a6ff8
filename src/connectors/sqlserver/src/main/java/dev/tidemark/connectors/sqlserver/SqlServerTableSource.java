package dev.tidemark.connectors.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcRelation;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.cursor.RowVersionCounter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a SQL Server table, view or query. It needs no grant beyond SELECT. */
final class SqlServerTableSource extends SqlServerSource {
  private final boolean isQuery;
  private final String sql;
  private @Nullable JdbcRelation relation;

  /** Selects all the columns of {@link #relation}. */
  private String batch = "";

  SqlServerTableSource(ReadSpec read, SqlServerDatabase database) {
    super(read, database);
    read.options().refuse("to a 'procedure'", ProcedureCall.PARAMETERS);
    isQuery = read.options().has(ReadSpec.QUERY);
    sql = DatabaseReadSupport.query(read).orElseGet(() -> TSql.name(read).sql());
  }

  private JdbcRelation relation() {
    if (relation == null) {
      if (!isQuery && !TSql.exists(session, sql)) {
        throw noSuchTable(session, read);
      }
      List<CatalogColumn> columns = isQuery ? List.of() : CatalogColumn.listOf(session, sql);
      String from = readable(columns);
      batch =
          columns.stream()
              .filter(column -> from.equals(sql) && column.isHidden() && column.isReadBy(read))
              .map(column -> ", " + Identifiers.quote(column.name()))
              .collect(joining("", "SELECT *", " FROM " + from));
      Map<String, SqlServerType> types =
          columnsOf(
              batch,
              isQuery
                  ? "make 'query' one SELECT that could stand in a FROM clause: name each column,"
                      + " leave out ORDER BY, and move a WITH into a view"
                  : "check that it is a table or a view that the user may SELECT. If the user may"
                      + " read only some columns, list those under 'columns'");
      List<String> key = isQuery ? List.of() : primaryKey(session, sql);
      key = types.keySet().containsAll(key) ? key : List.of();
      relation =
          new JdbcRelation(read, session, new SqlServerDialect(types), from, schema(types), key);
    }
    return relation;
  }

  /**
   * Returns the table or a subquery of it. Even {@code count(*)} needs a grant on every column of a
   * table, so the subquery omits the columns that the user may not read and the read does not list.
   */
  private String readable(List<CatalogColumn> columns) {
    if (columns.stream()
        .allMatch(
            column -> column.isReadBy(read) || (column.isHidden() && read.columns().isEmpty()))) {
      return sql;
    }
    String isDenied =
        " AND HAS_PERMS_BY_NAME(" + TSql.text(sql) + ", 'OBJECT', 'SELECT', name, 'COLUMN') = 0";
    List<String> denied = TSql.columnNames(session, sql, isDenied);
    List<String> kept =
        columns.stream()
            .filter(
                column ->
                    column.isReadBy(read) || !(column.isHidden() || denied.contains(column.name())))
            .map(CatalogColumn::name)
            .toList();
    return denied.isEmpty() || kept.isEmpty()
        ? sql
        : "(SELECT " + Identifiers.quoteAll(kept) + " FROM " + sql + ") tidemark_columns";
  }

  static TidemarkException noSuchTable(JdbcSession session, ReadSpec read) {
    return DatabaseReadSupport.noSuchTable(
        read,
        session.list(
            "SELECT SCHEMA_NAME(schema_id), name FROM sys.tables WHERE name NOT LIKE"
                + " 'tidemark[_]%'",
            row -> String.join(".", row)));
  }

  static List<String> primaryKey(JdbcSession session, String sql) {
    return keyColumns(session, sql, "i.is_primary_key = 1 AND k.key_ordinal > 0");
  }

  private static List<String> keyColumns(JdbcSession session, String sql, String condition) {
    return session.column(
        """
        SELECT c.name FROM sys.indexes i
        JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
        JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
        WHERE i.object_id =\
        """
            + TSql.objectId(sql)
            + " AND "
            + condition
            + " ORDER BY k.key_ordinal");
  }

  private boolean isTable() {
    return !isQuery && !TSql.tables(session, "object_id = " + TSql.objectId(sql)).isEmpty();
  }

  @Override
  public Description describe() {
    Description plain = relation().describe(origin);
    return new MaskedColumns(session, read).addTo(plain, batch);
  }

  @Override
  public Optional<RowSecurityFilter> rowFilter() {
    String anyColumn = relation().columns().get(0).name();
    SecurityPolicies policies = new SecurityPolicies(session);
    return isTable()
        ? policies.ofTable(sql, anyColumn)
        : policies.ofBatch(batch, isQuery ? "" : sql);
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    return Optional.of(relation().cursorStatistics(cursor));
  }

  /** Rejects rowversions from another database, which this database's counter might never reach. */
  @Override
  public Optional<RowVersionCounter> rowVersions(Cursor cursor) {
    Optional<RowVersionCounter> versions = super.rowVersions(cursor);
    if (versions.isPresent()
        && !versions.get().isHeld()
        && !isTable()
        && relation()
            .cursorStatistics(cursor)
            .highest(Interval.above(versions.get().last()))
            .filter(top -> top.isAbove(lastVersion()))
            .isPresent()) {
      throw new TidemarkException(
          ErrorCode.BAD_CURSOR,
          "the rowversions of " + read.key() + " do not come from the database of its connection",
          read.place(),
          "set 'database' to the one that holds the table");
    }
    return versions;
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int maxSplits) {
    return relation().split(scan, workers, maxSplits);
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    JdbcRelation rows = relation();
    return new SnapshotReader(session, read, scan, () -> rows.read(scan, split));
  }

  @Override
  public List<Problem> cursorWarnings(Cursor cursor) {
    List<Problem> warnings = new ArrayList<>(super.cursorWarnings(cursor));
    if (isTable()
        && !keyColumns(session, sql, "k.key_ordinal = 1 AND i.has_filter = 0 AND i.is_disabled = 0")
            .contains(cursor.column())) {
      String index = Identifiers.quote("by_" + cursor.column());
      String fix =
          "CREATE INDEX " + index + " ON " + sql + " (" + Identifiers.quote(cursor.column()) + ")";
      warnings.add(DatabaseReadSupport.unindexed(read, cursor, fix));
    }
    return warnings;
  }
}
