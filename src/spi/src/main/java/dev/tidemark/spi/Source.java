package dev.tidemark.spi;

import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.RowVersionCounter;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Schema;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One entity to read. Not thread-safe: each split opens its own. No method changes the source. */
public interface Source extends AutoCloseable {
  /**
   * What the entity looks like.
   *
   * @param columns none if there is nothing to tell them from
   * @param primaryKey empty if there is none
   * @param splitBy the columns that {@link #split} may part rows by
   * @param origin stays the same for as long as the entity is the same data, and holds no secret
   * @param masked the columns whose values the source replaces with a mask for this user
   */
  record Description(
      Schema columns,
      List<String> primaryKey,
      List<String> splitBy,
      String origin,
      List<Problem> warnings,
      List<String> masked) {
    /** The description of an entity with no masked column. */
    public Description(
        Schema columns,
        List<String> primaryKey,
        List<String> splitBy,
        String origin,
        List<Problem> warnings) {
      this(columns, primaryKey, splitBy, origin, warnings, List.of());
    }
  }

  /**
   * A read in parts that hold each of its rows once, even if rows change between the parts.
   *
   * @param ids what {@link #read} needs to find each part
   * @param estimatedRows for progress only; 0 if unknown
   */
  record Splits(List<String> ids, long estimatedRows) {
    public static Splits whole(long estimatedRows) {
      return new Splits(List.of(""), estimatedRows);
    }
  }

  /**
   * A transaction that has not ended.
   *
   * @param formerIdPrefix how the ids start under which it may have been listed before; null if it
   *     has had no other
   */
  record Transaction(String id, @Nullable String formerIdPrefix) {
    /** Stands for any transaction, in the list of a source that could not tell which are open. */
    public static final Transaction ANY = new Transaction("*", "");

    public boolean mayHaveBeen(String earlierId) {
      return id.equals(earlierId)
          || earlierId.equals(ANY.id)
          || (formerIdPrefix != null && earlierId.startsWith(formerIdPrefix));
    }
  }

  Description describe();

  /** The cursor's values, if the source can compare them. If not, the caller reads them all. */
  default Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    return Optional.empty();
  }

  /**
   * Divides a read. Where the range has a lower bound, two rows that agree in the scan's columns
   * and in {@link Description#splitBy} must fall in one split.
   *
   * @param workers how many splits can run at once
   * @param most how many splits there may be
   */
  Splits split(ScanRequest scan, int workers, int most);

  /**
   * Streams one split in constant memory. It delivers every row in the scan's range and may deliver
   * others, which the caller drops. A read that ends early must throw.
   */
  BatchReader read(ScanRequest scan, String split);

  /** Its own sums of its rows, if it can work those out. It opens nothing. */
  default Optional<RowChecksums> checksums() {
    return Optional.empty();
  }

  /** Its files, if that is what it is made of. */
  default Optional<SourceFolder> folder() {
    return Optional.empty();
  }

  /**
   * Whether, though it has no {@link #cursorStatistics}, a read from a lower bound costs less than
   * a read of everything.
   */
  default boolean scansFromBound() {
    return false;
  }

  /** Where its counter stands now, if the cursor is a {@link CursorType#ROWVERSION}. */
  default Optional<RowVersionCounter> rowVersions(Cursor cursor) {
    return Optional.empty();
  }

  /** The time and zone at the source, if it has a clock of its own. */
  default Optional<ZonedDateTime> now() {
    return Optional.empty();
  }

  /**
   * The other transactions that could still commit rows with cursors that were assigned already.
   */
  default Set<Transaction> openTransactions() {
    return Set.of();
  }

  /**
   * The security policies that decide which rows this connection's user sees, if any apply now. It
   * is asked when a read is planned, and again after each split was read, so it must be cheap.
   */
  default Optional<RowSecurityFilter> rowFilter() {
    return Optional.empty();
  }

  /** Warnings about how well the source can serve this cursor. */
  default List<Problem> cursorWarnings(Cursor cursor) {
    return List.of();
  }

  @Override
  void close();
}
