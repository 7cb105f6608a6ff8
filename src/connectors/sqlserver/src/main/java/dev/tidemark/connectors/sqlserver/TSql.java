package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Builds T-SQL names and literals, and runs small catalog queries. */
final class TSql {
  private TSql() {}

  /**
   * Returns a Unicode literal. T-SQL removes a backslash that is followed by a line break, so an
   * extra such pair is inserted between the two characters.
   */
  static String text(String value) {
    return "N" + Identifiers.literal(value.replaceAll("\\\\(\\r?\\n)", "\\\\\\\\\n$1"));
  }

  static TableName name(String written, FileLine place) {
    TableName name = TableName.parse(written, place);
    return new TableName(requireNonNullElse(name.schema(), "dbo"), name.table());
  }

  static String objectId(String quotedName) {
    return "OBJECT_ID(" + text(quotedName) + ")";
  }

  static boolean exists(JdbcSession session, String quotedName) {
    return !session.value("SELECT " + objectId(quotedName)).isEmpty();
  }

  /**
   * The name and type of each column of a batch's first result. It is not run. A name may be empty.
   */
  static List<Map.Entry<String, SqlServerType>> describe(JdbcSession session, String batch) {
    // The result's columns are is_hidden, column_ordinal, name, is_nullable, system_type_id,
    // system_type_name, max_length, precision, scale, collation_name and more.
    List<Map.Entry<String, SqlServerType>> columns = new ArrayList<>();
    for (List<String> row :
        session.rows("EXEC sys.sp_describe_first_result_set @tsql = " + text(batch))) {
      String type = row.get(5).isEmpty() ? "varbinary(max)" : row.get(5);
      columns.add(Map.entry(row.get(2), SqlServerType.parse(type).collated(row.get(9))));
    }
    return columns;
  }

  /** Whether the user has a permission on the whole database, such as VIEW DEFINITION. */
  static boolean hasPermission(JdbcSession session, String permission) {
    return session
        .first("SELECT HAS_PERMS_BY_NAME(NULL, 'DATABASE', " + text(permission) + ")")
        .equals(Optional.of("1"));
  }

  /** The statement that gives the user a permission. */
  static String grant(JdbcSession session, String permission) {
    return "GRANT " + permission + " TO " + Identifiers.quote(session.value("SELECT USER_NAME()"));
  }

  /** Whether the database takes no writes, as on a readable secondary. */
  static boolean isReadOnly(JdbcSession session) {
    return session
        .first("SELECT CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(128))")
        .equals(Optional.of("READ_ONLY"));
  }

  static List<String> tables(JdbcSession session, String condition) {
    return session.column("SELECT name FROM sys.tables WHERE " + condition);
  }

  /** Returns the names of a table's columns. {@code filter} is empty, or starts with " AND". */
  static List<String> columnNames(JdbcSession session, String quotedName, String filter) {
    return session.column(
        "SELECT name FROM sys.columns WHERE object_id = " + objectId(quotedName) + filter);
  }

  /** Returns the table that a read names. */
  static TableName name(ReadSpec read) {
    return name(read.entity(), read.place());
  }
}
