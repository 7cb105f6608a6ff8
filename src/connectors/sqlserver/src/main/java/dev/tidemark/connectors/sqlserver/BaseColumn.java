package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.TableName;
import java.util.List;

/**
 * The table column that a column of a view, a query or a procedure comes from.
 *
 * @param shownAs its name in the result; empty for a key column that is used but not selected
 * @param table quoted, with its schema
 */
record BaseColumn(String shownAs, String table, String name) {
  /**
   * Returns the columns of a batch's first result that the server can trace to a table in this
   * database. Expressions cannot be traced. The batch is not run.
   */
  static List<BaseColumn> listOf(JdbcSession session, String batch) {
    return session.list(
        "SELECT CASE WHEN is_hidden = 0 THEN name END, source_schema, source_table,"
            + " source_column FROM sys.dm_exec_describe_first_result_set("
            + TSql.text(batch)
            + ", NULL, 1) WHERE source_database = DB_NAME()",
        row -> new BaseColumn(row.get(0), new TableName(row.get(1), row.get(2)).sql(), row.get(3)));
  }
}
