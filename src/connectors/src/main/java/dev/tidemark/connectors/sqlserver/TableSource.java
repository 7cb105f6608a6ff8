package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.DatabaseReads;
import dev.tidemark.connectors.jdbc.Relation;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.connector.Scan;
import dev.tidemark.core.cursor.Axis;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.cursor.RowVersions;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a table, a view or a query. It needs only SELECT. */
final class TableSource extends SqlServerSource {
  private final boolean isQuery;
  private final String sql;
  private @Nullable Relation relation;

  TableSource(ReadSpec read, SqlServerDatabase database) {
    super(read, database);
    read.options().refuse("to a 'procedure'", ProcedureCall.PARAMETERS);
    isQuery = read.options().has(DatabaseReads.QUERY);
    sql = DatabaseReads.query(read).orElseGet(() -> TSql.name(read.entity(), read.place()).sql());
  }

  private Relation relation() {
    if (relation == null) {
      if (!isQuery && !TSql.exists(session, sql)) {
        throw noSuchTable(session, read);
      }
      Map<String, SqlServerType> types =
          columnsOf(
              "SELECT * FROM " + sql,
              isQuery
                  ? "make 'query' one SELECT that could stand in a FROM clause: name each column,"
                      + " leave out ORDER BY, and move a WITH into a view"
                  : "check that it is a table or a view, and the user's grants");
      relation =
          new Relation(
              read,
              session,
              new SqlServerDialect(types),
              sql,
              schema(types),
              isQuery ? List.of() : primaryKey(session, sql));
    }
    return relation;
  }

  static TidemarkException noSuchTable(Session session, ReadSpec read) {
    return DatabaseReads.noSuchTable(
        read,
        session
            .rows(
                "SELECT SCHEMA_NAME(schema_id), name FROM sys.tables WHERE name NOT LIKE"
                    + " 'tidemark[_]%'")
            .stream()
            .map(row -> String.join(".", row))
            .toList());
  }

  static List<String> primaryKey(Session session, String sql) {
    return keyColumns(session, sql, "i.is_primary_key = 1 AND k.key_ordinal > 0");
  }

  private static List<String> keyColumns(Session session, String sql, String condition) {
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
    return relation().describe(origin);
  }

  @Override
  public Optional<Axis> axis(Cursor cursor) {
    return Optional.of(relation().axis(cursor));
  }

  /**
   * A view or a query can show another database's rowversions, which would wait for ever above this
   * one's counter.
   */
  @Override
  public Optional<RowVersions> rowVersions(Cursor cursor) {
    Optional<RowVersions> versions = super.rowVersions(cursor);
    if (versions.isPresent()
        && !versions.get().isHeld()
        && !isTable()
        && relation()
            .axis(cursor)
            .highest(Interval.above(versions.get().last()))
            .filter(top -> top.isAbove(lastVersion()))
            .isPresent()) {
      throw new TidemarkException(
          Code.BAD_CURSOR,
          "the rowversions of "
              + read.key()
              + " were not given out by the database of its connection",
          read.place(),
          "set 'database' to the one that holds the table");
    }
    return versions;
  }

  @Override
  public Division divide(Scan scan, int workers, int most) {
    return relation().divide(scan, workers, most);
  }

  @Override
  public BatchReader read(Scan scan, String split) {
    return relation().read(scan, split);
  }

  @Override
  public List<Problem> advise(Cursor cursor) {
    List<Problem> advice = new ArrayList<>(super.advise(cursor));
    if (isTable()
        && !keyColumns(session, sql, "k.key_ordinal = 1 AND i.has_filter = 0 AND i.is_disabled = 0")
            .contains(cursor.column())) {
      advice.add(
          DatabaseReads.unindexed(
              read,
              cursor,
              "CREATE INDEX "
                  + Identifiers.quote("by_" + cursor.column())
                  + " ON "
                  + sql
                  + " ("
                  + Identifiers.quote(cursor.column())
                  + ")"));
    }
    return advice;
  }
}
