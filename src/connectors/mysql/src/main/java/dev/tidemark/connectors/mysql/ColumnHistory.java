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
 * Follows a table's columns through the binlog, so that each row is read as it was written. It
 * starts from the columns stored with the position, and applies each ALTER TABLE that it meets. The
 * metadata of a row event, where the server logs any, has the last word.
 */
final class ColumnHistory {
  private final TableColumns first;
  private final List<MySqlColumn> now;
  private TableColumns current;

  /** The columns after the last statement of this pass, if the binlog was scanned for that. */
  private @Nullable TableColumns last;

  /** {@code now} is what the catalog lists at the end of the pass. */
  ColumnHistory(TableColumns first, List<MySqlColumn> now) {
    this.first = first;
    this.now = now;
    current = first;
  }

  TableColumns current() {
    return current;
  }

  /** Whether rows can only be read once it is known what later statements do to the columns. */
  boolean needsScan() {
    return !isAsNow(first.columns());
  }

  void foresee(TableColumns atEnd) {
    last = atEnd;
  }

  AlterTableParser apply(BinlogStatement statement) {
    AlterTableParser alteration = new AlterTableParser(current, statement);
    current = alteration.after();
    return alteration;
  }

  /** The name that a column has at the end of the pass; empty if it is dropped before then. */
  String finalName(TrackedColumn entry) {
    // Without a lookahead, the read ends with the names that it began with.
    return requireNonNullElse(last, first).find(entry.id()).map(TrackedColumn::name).orElse("");
  }

  private MySqlColumn withFinalName(TrackedColumn entry) {
    return entry.column().named(finalName(entry));
  }

  /** Whether the column that had a name at the start is not the one that has it at the end. */
  boolean isReplaced(String name) {
    return first.find(name).stream()
        .anyMatch(
            old ->
                current.find(old.id()).isEmpty()
                    || !finalName(old).equalsIgnoreCase(name)
                    || current.find(name).filter(other -> other.id() != old.id()).isPresent());
  }

  /** Whether the statements in the binlog account for the columns that the table has now. */
  boolean isExplained() {
    return isAsNow(requireNonNullElse(last, current).columns());
  }

  private boolean isAsNow(List<MySqlColumn> columns) {
    return columns.size() == now.size() && startsAlike(columns, now) && startsAlike(now, columns);
  }

  private static boolean startsAlike(List<MySqlColumn> earlier, List<MySqlColumn> later) {
    return earlier.size() <= later.size()
        && IntStream.range(0, earlier.size()).allMatch(i -> later.get(i).readsLike(earlier.get(i)));
  }

  /**
   * The columns of rows with these cells, under their final names, if there is no doubt. The
   * server's own hidden columns come last, and may be left out.
   */
  Optional<List<MySqlColumn>> columnsOf(TableMapMetadata metadata) {
    List<BinlogColumnFormat> cells = metadata.cells();
    List<MySqlColumn> tracked = current.entries().stream().map(this::withFinalName).toList();
    Optional<List<MySqlColumn>> found;
    if (!metadata.names().isEmpty()) {
      found = byName(cells, metadata.names());
    } else if (last == null || isExplained()) {
      found = Optional.of(tracked).filter(columns -> fits(cells, columns));
    } else {
      found = guess(cells, tracked);
    }
    return found.map(metadata::correct);
  }

  private Optional<List<MySqlColumn>> byName(List<BinlogColumnFormat> cells, List<String> names) {
    List<MySqlColumn> columns = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      BinlogColumnFormat cell = cells.get(i);
      String name = names.get(i);
      List<MySqlColumn> known =
          Stream.concat(
                  current.find(name).map(this::withFinalName).stream(),
                  now.stream().filter(column -> column.name().equalsIgnoreCase(name)))
              .toList();
      Optional<MySqlColumn> fitting =
          known.stream().filter(column -> cell.holds(column.type())).findFirst();
      if (fitting.isEmpty() && !known.isEmpty()) {
        return Optional.empty();
      }
      columns.add(fitting.orElse(MySqlColumn.untyped("")));
    }
    return Optional.of(columns);
  }

  /** A change that was kept out of the binlog may lie before or after these rows. */
  private Optional<List<MySqlColumn>> guess(
      List<BinlogColumnFormat> cells, List<MySqlColumn> tracked) {
    List<MySqlColumn> start = now.subList(0, Math.min(now.size(), cells.size()));
    if (startsAlike(tracked, now) && start.size() >= tracked.size() && fits(cells, start)) {
      return Optional.of(start);
    }
    List<List<MySqlColumn>> fitting =
        Stream.of(tracked, now)
            .filter(columns -> columns.size() == cells.size() && fits(cells, columns))
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  private static boolean fits(List<BinlogColumnFormat> cells, List<MySqlColumn> columns) {
    return columns.size() <= cells.size()
        && IntStream.range(0, columns.size())
            .allMatch(i -> cells.get(i).holds(columns.get(i).type()));
  }

  /** Whether rows were read on a belief about the columns that the end of the pass disproves. */
  boolean wasMisled() {
    return last == null && !isExplained();
  }

  /** The columns whose values may have been changed by a statement that is not in the binlog. */
  List<String> retypedUnseen() {
    return now.stream()
        .filter(
            column ->
                current.find(column.name()).stream()
                    .anyMatch(old -> !column.parts().keepsValuesOf(old.column().parts(), false)))
        .map(MySqlColumn::name)
        .toList();
  }
}
