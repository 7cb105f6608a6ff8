package dev.tidemark.spi.testing;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an in-memory table. Each call sees the rows that are committed at that moment. */
record InMemorySource(InMemoryDatabase database, String table) implements Source {
  @Override
  public Description describe() {
    InMemoryTable found = database.table(table);
    return new Description(
        found.columns(),
        found.primaryKey(),
        found.primaryKey(),
        "memory " + database.name + " " + table,
        List.of());
  }

  /** The split {@code 1/4} has the rows whose primary key's hash leaves 1 when divided by 4. */
  @Override
  public Splits split(ScanRequest scan, int workers, int most) {
    InMemoryTable found = database.table(table);
    int count = found.primaryKey().isEmpty() ? 1 : Math.min(workers, most);
    return new Splits(
        IntStream.range(0, count).mapToObj(i -> i + "/" + count).toList(), found.rows().size());
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    InMemoryTable found = database.table(table);
    String[] fraction = split.split("/", 2);
    int remainder = Integer.parseInt(fraction[0]);
    int count = Integer.parseInt(fraction[1]);
    Iterator<InMemoryRow> rows =
        found.rows().stream()
            .filter(
                row -> Math.floorMod(row.pick(found.primaryKey()).hashCode(), count) == remainder)
            .filter(row -> isInRange(row, scan.range()))
            .iterator();
    Batch batch = new Batch(scan.columns());
    return new BatchReader() {
      @Override
      public @Nullable Batch next() {
        batch.clear();
        while (rows.hasNext() && !batch.isFull()) {
          rows.next().addTo(batch, scan.columns());
        }
        return batch.rows() == 0 ? null : batch;
      }

      @Override
      public void close() {}
    };
  }

  private static boolean isInRange(InMemoryRow row, @Nullable CursorRange range) {
    return range == null
        || row.cursorValue(range.cursor().column(), range.cursor().type())
            .map(range::contains)
            .orElse(range.nulls());
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    return cursor.type().isText() ? Optional.empty() : Optional.of(new Statistics(this, cursor));
  }

  @Override
  public Optional<ZonedDateTime> now() {
    return Optional.of(database.now().atZone(ZoneOffset.UTC));
  }

  @Override
  public Set<Transaction> openTransactions() {
    synchronized (database) {
      return Set.copyOf(database.openTransactions);
    }
  }

  @Override
  public void close() {}

  private List<InMemoryRow> rows() {
    return database.table(table).rows();
  }

  private record Statistics(InMemorySource source, Cursor cursor) implements CursorStatistics {
    @Override
    public Optional<CursorValue> lowest(Interval interval) {
      return values(interval).min(Comparator.naturalOrder());
    }

    @Override
    public Optional<CursorValue> highest(Interval interval, int skip) {
      return values(interval).sorted(Comparator.reverseOrder()).skip(skip).findFirst();
    }

    @Override
    public long count(Interval interval) {
      return values(interval).count();
    }

    @Override
    public long nulls() {
      return source.rows().stream()
          .filter(row -> !row.values().containsKey(cursor.column()))
          .count();
    }

    private Stream<CursorValue> values(Interval interval) {
      return source.rows().stream()
          .flatMap(row -> row.cursorValue(cursor.column(), cursor.type()).stream())
          .filter(interval::contains);
    }
  }
}
