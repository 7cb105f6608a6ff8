package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.mysql.TableColumns.TrackedColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks a table's columns through the binlog, so that each row is read as it was written. It
 * starts from the columns stored with the position, and applies each ALTER TABLE. If the server
 * logs metadata with a row event, that metadata takes priority.
 */
final class ColumnHistory {
  private final TableColumns initial;
  private final List<MySqlColumn> inCatalog;
  private TableColumns current;

  /** The columns at the end of this read, if {@link DdlLookahead} has worked them out. */
  private @Nullable TableColumns finalColumns;

  /** {@code inCatalog} is what the catalog lists at the end of the read. */
  ColumnHistory(TableColumns initial, List<MySqlColumn> inCatalog) {
    this.initial = initial;
    this.inCatalog = inCatalog;
    current = initial;
  }

  TableColumns current() {
    return current;
  }

  /** Whether later DDL must be known before rows can be read, because the columns changed. */
  boolean needsLookahead() {
    return !matchesCatalog(initial.columns());
  }

  void setColumnsAtEnd(TableColumns atEnd) {
    finalColumns = atEnd;
  }

  AlterTableParser apply(BinlogStatement statement) {
    AlterTableParser alteration = new AlterTableParser(current, statement);
    current = alteration.after();
    return alteration;
  }

  /** The name that a column has at the end of the read; empty if it is dropped before then. */
  String finalName(TrackedColumn entry) {
    // Without a lookahead, the read ends with the names that it began with.
    return requireNonNullElse(finalColumns, initial)
        .find(entry.id())
        .map(TrackedColumn::name)
        .orElse("");
  }

  private MySqlColumn withFinalName(TrackedColumn entry) {
    return entry.column().named(finalName(entry));
  }

  /** Whether a name belongs to a different column at the end of the read than at its start. */
  boolean isReplaced(String name) {
    return initial.find(name).stream()
        .anyMatch(
            old ->
                current.find(old.id()).isEmpty()
                    || !finalName(old).equalsIgnoreCase(name)
                    || current.find(name).filter(other -> other.id() != old.id()).isPresent());
  }

  /** Whether the DDL in the binlog leads to the columns that the table has now. */
  boolean matchesCatalogAtEnd() {
    return matchesCatalog(requireNonNullElse(finalColumns, current).columns());
  }

  private boolean matchesCatalog(List<MySqlColumn> columns) {
    return columns.size() == inCatalog.size()
        && startsAlike(columns, inCatalog)
        && startsAlike(inCatalog, columns);
  }

  private static boolean startsAlike(List<MySqlColumn> earlier, List<MySqlColumn> later) {
    return earlier.size() <= later.size()
        && IntStream.range(0, earlier.size()).allMatch(i -> later.get(i).readsLike(earlier.get(i)));
  }

  /**
   * The columns of a table map, under their final names, or nothing if they are ambiguous. The
   * server's own hidden columns come last, and may be missing from the result.
   */
  Optional<List<MySqlColumn>> columnsOf(TableMapMetadata metadata) {
    List<BinlogColumnFormat> formats = metadata.formats();
    List<MySqlColumn> tracked = current.entries().stream().map(this::withFinalName).toList();
    Optional<List<MySqlColumn>> found;
    if (!metadata.names().isEmpty()) {
      found = byName(formats, metadata.names());
    } else if (finalColumns == null || matchesCatalogAtEnd()) {
      found = Optional.of(tracked).filter(columns -> fits(formats, columns));
    } else {
      found = guess(formats, tracked);
    }
    return found.map(metadata::correct);
  }

  private Optional<List<MySqlColumn>> byName(List<BinlogColumnFormat> formats, List<String> names) {
    List<MySqlColumn> columns = new ArrayList<>();
    for (int i = 0; i < formats.size(); i++) {
      BinlogColumnFormat format = formats.get(i);
      String name = names.get(i);
      List<MySqlColumn> known =
          Stream.concat(
                  current.find(name).map(this::withFinalName).stream(),
                  inCatalog.stream().filter(column -> column.name().equalsIgnoreCase(name)))
              .toList();
      Optional<MySqlColumn> fitting =
          known.stream().filter(column -> format.canStore(column.type())).findFirst();
      if (fitting.isEmpty() && !known.isEmpty()) {
        return Optional.empty();
      }
      columns.add(fitting.orElse(MySqlColumn.untyped("")));
    }
    return Optional.of(columns);
  }

  /** Picks the columns when an unlogged ALTER TABLE may have come before or after these rows. */
  private Optional<List<MySqlColumn>> guess(
      List<BinlogColumnFormat> formats, List<MySqlColumn> tracked) {
    List<MySqlColumn> start = inCatalog.subList(0, Math.min(inCatalog.size(), formats.size()));
    if (startsAlike(tracked, inCatalog) && start.size() >= tracked.size() && fits(formats, start)) {
      return Optional.of(start);
    }
    List<List<MySqlColumn>> fitting =
        Stream.of(tracked, inCatalog)
            .filter(columns -> columns.size() == formats.size() && fits(formats, columns))
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  private static boolean fits(List<BinlogColumnFormat> formats, List<MySqlColumn> columns) {
    return columns.size() <= formats.size()
        && IntStream.range(0, columns.size())
            .allMatch(i -> formats.get(i).canStore(columns.get(i).type()));
  }

  /** Whether rows were read with columns that turned out to be wrong at the end of the read. */
  boolean wasWrongAboutColumns() {
    return finalColumns == null && !matchesCatalogAtEnd();
  }

  /** The columns whose values may have been changed by a statement that is not in the binlog. */
  List<String> retypedOutsideBinlog() {
    return inCatalog.stream()
        .filter(
            column ->
                current.find(column.name()).stream()
                    .anyMatch(
                        old ->
                            !column.parsedType().keepsValuesOf(old.column().parsedType(), false)))
        .map(MySqlColumn::name)
        .toList();
  }
}
