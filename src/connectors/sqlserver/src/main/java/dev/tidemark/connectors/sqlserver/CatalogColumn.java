package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import java.util.List;

/**
 * A column of a table or a view, as {@code sys.columns} describes it.
 *
 * @param id the {@code column_id}. A column that is dropped and added again gets a new id.
 * @param isLarge whether a value can be longer than 8,000 bytes, as in {@code nvarchar(max)}
 * @param isHidden whether {@code SELECT *} leaves it out, as it does a hidden period column
 * @param hasOtherCodePage whether it holds text in a code page that is not the database's
 */
record CatalogColumn(
    String name,
    int id,
    SqlServerType type,
    boolean isLarge,
    boolean isNullable,
    boolean isComputed,
    boolean isHidden,
    boolean isColumnSet,
    boolean hasOtherCodePage) {
  private static final String QUERY =
      """
      SELECT name, column_id,
        COALESCE(TYPE_NAME(system_type_id), TYPE_NAME(user_type_id), 'varbinary'),
        max_length, [precision], scale, collation_name,
        CAST(is_nullable AS int), CAST(is_computed AS int), CAST(is_hidden AS int),
        CAST(is_column_set AS int),
        CAST(COLLATIONPROPERTY(collation_name, 'CodePage') AS int),
        CAST(COLLATIONPROPERTY(CAST(DATABASEPROPERTYEX(DB_NAME(), 'Collation') AS nvarchar(128)),
          'CodePage') AS int)
      FROM sys.columns WHERE object_id =
      """;

  /** The columns in their order. A synonym has none. */
  static List<CatalogColumn> listOf(JdbcSession session, String quotedName) {
    return session.list(
        QUERY + TSql.objectId(quotedName) + " ORDER BY column_id", CatalogColumn::of);
  }

  private static CatalogColumn of(List<String> row) {
    int bytes = Integer.parseInt(row.get(3));
    String size =
        switch (row.get(2)) {
          case "char", "varchar", "binary", "varbinary" -> bytes < 0 ? "(max)" : "(" + bytes + ")";
          case "nchar", "nvarchar" -> bytes < 0 ? "(max)" : "(" + bytes / 2 + ")";
          case "decimal", "numeric" -> "(" + row.get(4) + "," + row.get(5) + ")";
          case "time", "datetime2", "datetimeoffset" -> "(" + row.get(5) + ")";
          default -> "";
        };
    SqlServerType type = SqlServerType.parse(row.get(2) + size).collated(row.get(6));
    return new CatalogColumn(
        row.get(0),
        Integer.parseInt(row.get(1)),
        type,
        bytes < 0 || type.size() == SqlServerType.MAX,
        row.get(7).equals("1"),
        row.get(8).equals("1"),
        row.get(9).equals("1"),
        row.get(10).equals("1"),
        type.is("char", "varchar") && !row.get(11).equals(row.get(12)));
  }

  /**
   * Whether a read uses the column. A hidden column must be named in 'columns' or as the cursor.
   */
  boolean isReadBy(ReadSpec read) {
    return (read.columns().isEmpty() && !isHidden && !read.excludes(name))
        || read.declaration(name).isPresent()
        || read.sync()
            .options()
            .find(SyncOptions.CURSOR)
            .filter(name::equalsIgnoreCase)
            .isPresent();
  }
}
