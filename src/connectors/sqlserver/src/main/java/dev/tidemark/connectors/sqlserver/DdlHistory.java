package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.cursor.CursorValue;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The DDL that {@code cdc.ddl_history} lists for one table. It reveals changes that the current
 * columns do not show, such as a type that was narrowed and then widened again.
 */
record DdlHistory(List<Command> commands) {
  /** One statement, and whether it changed the type of a captured column. */
  record Command(String sql, boolean changesType) {}

  private static final Pattern SWITCH = Pattern.compile("(?i)\\bSWITCH\\s+(PARTITION|TO)\\b");

  /** The DDL that committed after one position, up to and including another. */
  static DdlHistory between(
      JdbcSession session, long tableId, CursorValue after, CursorValue last) {
    return new DdlHistory(
        session.list(
            Strings.format(
                "SELECT ddl_command, CAST(required_column_update AS int) FROM cdc.ddl_history WHERE"
                    + " source_object_id = %s AND ddl_lsn > %s AND ddl_lsn <= %s",
                tableId, after, last),
            row -> new Command(row.get(0), row.get(1).equals("1"))));
  }

  boolean switchesPartition() {
    return commands.stream().anyMatch(command -> SWITCH.matcher(command.sql()).find());
  }

  /** Whether rows were switched into the table. To be safe, a table in any schema matches. */
  boolean switchesInto(String table) {
    Pattern target =
        Pattern.compile("(?iu)\\bTO\\s+(\\S+\\.)?" + Pattern.quote(table) + "(?![\\w.])");
    return commands.stream()
        .map(Command::sql)
        .filter(SWITCH.asPredicate())
        .map(sql -> sql.replaceAll("(?i)\\bTO(?=[\\[\"])", "TO ").replaceAll("[\\[\\]\"]", ""))
        .anyMatch(target.asPredicate());
  }

  boolean changesTypeOf(CatalogColumn column) {
    return commands.stream()
        .filter(Command::changesType)
        .anyMatch(command -> typesGiven(command, column).findAny().isPresent());
  }

  /** Whether the column has, or had for a while, a type that alters values of its old type. */
  boolean mayHaveChangedValues(CatalogColumn column, SqlServerType oldType) {
    return Stream.concat(
            Stream.of(column.type()),
            commands.stream().flatMap(command -> typesGiven(command, column)))
        .anyMatch(type -> !keepsValues(oldType, type));
  }

  /** The type in "ALTER COLUMN [total] decimal(9, 2)", if the statement is about this column. */
  private static Stream<SqlServerType> typesGiven(Command command, CatalogColumn column) {
    String name = Pattern.quote(column.name());
    return Pattern.compile(
            Strings.format(
                "(?iu)\\bALTER\\s+COLUMN\\s*(?:[\\[\"]%s[]\"]|%s\\b)\\s*(?!ADD\\b|DROP\\b)[\\[\"]?(\\w+)[]\"]?\\s*(\\(\\s*(?:max|\\d{1,4})\\s*(?:,\\s*\\d\\d?\\s*)?\\))?",
                name, name))
        .matcher(command.sql())
        .results()
        .map(found -> found.group(1) + (found.group(2) == null ? "" : found.group(2)))
        .map(
            type ->
                SqlServerType.parse(type.replaceAll("\\s", ""))
                    .collated(column.type().collation()));
  }

  /** An ALTER fails if a value is too big or too long, but it rounds and pads silently. */
  private static boolean keepsValues(SqlServerType from, SqlServerType to) {
    if (from.isText() && to.isText()) {
      boolean keepsCharacters =
          to.is("nchar", "nvarchar")
              || (from.is("char", "varchar") && from.collation().equals(to.collation()));
      boolean pads =
          to.is("char", "nchar") && (!from.is("char", "nchar") || from.size() != to.size());
      return keepsCharacters && !pads;
    }
    if (isExactNumber(from) && isExactNumber(to)) {
      return to.dataType().scale() >= from.dataType().scale();
    }
    return from.equals(to)
        || (from.is("binary", "varbinary") && to.is("varbinary"))
        || (from.hasFraction() && from.is(to.name()) && to.scale() >= from.scale());
  }

  private static boolean isExactNumber(SqlServerType type) {
    return type.is("tinyint", "smallint", "int", "bigint", "money", "smallmoney")
        || (type.is("decimal", "numeric") && type.size() > 0);
  }
}
