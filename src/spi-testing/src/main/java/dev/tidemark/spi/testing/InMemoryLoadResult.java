package dev.tidemark.spi.testing;

import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that an in-memory table has after a load, and the counts of what the load changed. */
record InMemoryLoadResult(List<InMemoryRow> rows, RowCounts counts) {
  private static final String DELETE = Integer.toString(ChangeKind.DELETE.code());

  /** Applies staged rows, which are in the order in which they were read, to a table's rows. */
  static InMemoryLoadResult of(SinkLoad load, List<InMemoryRow> before, List<InMemoryRow> staged) {
    List<InMemoryRow> kept = before.stream().filter(row -> !isRemovedFirst(load, row)).toList();
    SinkLoad.Merge merge = load.merge();
    InMemoryLoadResult result =
        merge == null ? append(kept, staged) : merge(load, merge, kept, staged);
    return new InMemoryLoadResult(
        result.rows, result.counts.plus(new RowCounts(0, 0, before.size() - kept.size(), 0)));
  }

  private static boolean isRemovedFirst(SinkLoad load, InMemoryRow row) {
    SinkLoad.Reload reload = load.reload();
    return load.empties()
        || (reload != null
            && row.cursorValue(reload.column(), reload.type())
                .filter(reload.interval()::contains)
                .isPresent());
  }

  private static InMemoryLoadResult append(List<InMemoryRow> before, List<InMemoryRow> staged) {
    return new InMemoryLoadResult(
        Stream.concat(before.stream(), staged.stream()).toList(),
        new RowCounts(staged.size(), 0, 0, 0));
  }

  private static InMemoryLoadResult merge(
      SinkLoad load, SinkLoad.Merge merge, List<InMemoryRow> before, List<InMemoryRow> staged) {
    Comparator<InMemoryRow> rank = rank(load.staged(), merge.orderBy());
    Map<InMemoryRow, InMemoryRow> winners = winnersByKey(merge, rank, staged);
    Map<InMemoryRow, InMemoryRow> rows = new LinkedHashMap<>();
    before.forEach(row -> rows.put(row.pick(merge.keys()), row));
    int size = rows.size();
    if (load.tracking() != null && load.tracking().sweeps()) {
      rows.keySet().retainAll(winners.keySet());
    }
    List<String> columns = load.published().names();
    List<String> compared = columns.stream().filter(name -> !AuditColumns.isColumn(name)).toList();
    long inserted = 0;
    long updated = 0;
    for (Map.Entry<InMemoryRow, InMemoryRow> winner : winners.entrySet()) {
      InMemoryRow row = winner.getValue();
      InMemoryRow old = rows.get(winner.getKey());
      if (DELETE.equals(row.values().get(ChangeKind.KIND.name()))) {
        rows.remove(winner.getKey());
      } else if (old == null) {
        rows.put(winner.getKey(), row.pick(columns));
        inserted++;
      } else if (!old.pick(compared).equals(row.pick(compared))
          && !(merge.keepsHigher() && rank.compare(old, row) > 0)) {
        rows.put(winner.getKey(), old.updated(columns, row));
        updated++;
      }
    }
    long superseded = load.hasLogChanges() ? 0 : staged.size() - winners.size();
    return new InMemoryLoadResult(
        List.copyOf(rows.values()),
        new RowCounts(inserted, updated, size + inserted - rows.size(), superseded));
  }

  private static Map<InMemoryRow, InMemoryRow> winnersByKey(
      SinkLoad.Merge merge, Comparator<InMemoryRow> rank, List<InMemoryRow> staged) {
    Map<InMemoryRow, InMemoryRow> winners = new LinkedHashMap<>();
    for (InMemoryRow row : staged) {
      InMemoryRow key = row.pick(merge.keys());
      if (key.values().size() < merge.keys().size()
          || (merge.refusesRepeats() && winners.containsKey(key))) {
        throw new TidemarkException(
            ErrorCode.BAD_KEY,
            "the key " + merge.keys() + " is NULL or repeated",
            "correct the rows");
      }
      winners.merge(
          key, row, (earlier, later) -> rank.compare(earlier, later) > 0 ? earlier : later);
    }
    return winners;
  }

  /** Numbers and times are compared by value, and other types as text. NULL is lowest. */
  private static Comparator<InMemoryRow> rank(Schema staged, List<String> orderBy) {
    Comparator<InMemoryRow> rank = Comparator.comparingInt(unused -> 0);
    for (String name : orderBy) {
      CursorType type =
          CursorType.of(staged.get(staged.indexOf(name)).type()).orElse(CursorType.TEXT);
      Comparator<String> order =
          type.isText() ? Comparator.naturalOrder() : Comparator.comparing(type::parse);
      Comparator<@Nullable String> nullsFirst = Comparator.nullsFirst(order);
      rank =
          rank.thenComparing(
              (left, right) ->
                  nullsFirst.compare(left.values().get(name), right.values().get(name)));
    }
    return rank;
  }
}
