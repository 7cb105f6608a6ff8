package dev.tidemark.project.mirror;

import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One table of a source database, as its user sees it.
 *
 * @param key empty unless it is unique among all the rows that a read gives
 * @param required the columns that are known to hold no NULL
 */
public record SourceTable(
    SupportsDiscovery.Table listed, Schema columns, List<String> key, Set<String> required) {
  /** Matched against a name in lower case, with nothing between its words. */
  private static final Pattern SET_BY_UPDATES =
      Pattern.compile(
          "(row|record|sys|system)?(date|time)?(last)?(updated?|modified|modify|modification|changed|edited|lastchange|lastmod|modstamp|mtime)(at|on|date|time|timestamp|ts|dt|utc)*");

  /** Empty for the database's default schema. */
  public String schema() {
    return listed.inDefaultSchema() ? "" : listed.schema();
  }

  public String name() {
    return listed.name();
  }

  public String entity() {
    return listed.entity();
  }

  public boolean mayBeNull(Column cursor) {
    return !isRowVersion(cursor) && !required.contains(cursor.name());
  }

  /** Whether its rows can be merged by its key. */
  public boolean hasKey() {
    // DuckDB has no primary key over a list.
    return !key.isEmpty()
        && columns.columns().stream()
            .noneMatch(column -> column.kind() == TypeKind.LIST && key.contains(column.name()));
  }

  private static boolean isRowVersion(Column column) {
    return CursorType.of(column).filter(CursorType.ROWVERSION::equals).isPresent();
  }

  /** SQL Server's finest times travel as text, and have cursor types of their own. */
  private static boolean isTimestamp(Column column) {
    return column.kind().isTimestamp()
        || CursorType.of(column)
            .filter(Set.of(CursorType.DATETIME2, CursorType.DATETIMEOFFSET)::contains)
            .isPresent();
  }

  private static boolean isNamedForUpdates(Column column) {
    return SET_BY_UPDATES.matcher(TargetNames.slug(column.name(), "").replace("_", "")).matches();
  }

  /** The column that every insert and update moves, if the table has one and a key to merge by. */
  public Optional<Column> cursor() {
    List<Column> candidates = hasKey() ? columns.columns() : List.of();
    return Stream.concat(
            candidates.stream().filter(SourceTable::isRowVersion),
            candidates.stream().filter(column -> isTimestamp(column) && isNamedForUpdates(column)))
        .findFirst();
  }

  /**
   * Columns that would do if rows are only added, or if the user knows more than their names say.
   */
  public List<String> likelyCursors() {
    return columns.columns().stream()
        .filter(
            column ->
                isTimestamp(column)
                    || isRowVersion(column)
                    || (isNamedForUpdates(column) && CursorType.of(column).isPresent())
                    || (key.equals(List.of(column.name()))
                        && column.kind().family() == TypeKind.BIGINT))
        .map(Column::name)
        .limit(5)
        .toList();
  }
}
