package dev.tidemark.spi;

import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.RowVersionCounter;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Schema;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entity to read. It is not thread-safe, so each split opens its own. No method may change the
 * source. Only {@link #describe}, {@link #split}, {@link #read} and {@link #close} are required.
 */
public interface Source extends AutoCloseable {
  /**
   * What the entity looks like.
   *
   * @param columns empty if they cannot be known yet, as for a folder with no files
   * @param primaryKey empty if there is none
   * @param splitBy the columns by which {@link #split} may divide the rows
   * @param origin identifies the data, and holds no secret. If it changes, a run stops rather than
   *     apply the old watermark to other data.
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
   * The parts of a read. Each row is in exactly one part, even if rows change between two parts.
   *
   * @param ids for each part, any text by which {@link #read} finds that part
   * @param estimatedRows used only to show progress; 0 if unknown
   * @param needSnapshot whether all parts must be read in one snapshot. It may be true only if the
   *     scan has {@link ScanRequest#mayShareSnapshot}.
   */
  record Splits(List<String> ids, long estimatedRows, boolean needSnapshot) {
    public Splits(List<String> ids, long estimatedRows) {
      this(ids, estimatedRows, false);
    }

    /** One split, whose id is empty. */
    public static Splits whole(long estimatedRows) {
      return new Splits(List.of(""), estimatedRows);
    }
  }

  /**
   * A transaction that has not ended.
   *
   * @param formerIdPrefix if it may have been listed under another id before, how that id starts
   */
  record Transaction(String id, @Nullable String formerIdPrefix) {
    /** Stands for every transaction, when a source cannot tell which ones are open. */
    public static final Transaction ANY = new Transaction("*", "");

    public boolean mayHaveBeen(String earlierId) {
      return id.equals(earlierId)
          || earlierId.equals(ANY.id)
          || (formerIdPrefix != null && earlierId.startsWith(formerIdPrefix));
    }
  }

  Description describe();

  /**
   * Divides a read into splits. If the scan's range has a lower bound, two rows that are equal in
   * the scanned columns and in {@link Description#splitBy} must be in one split, where they can be
   * counted.
   *
   * @param workers how many splits can run at once
   * @param most the largest number of splits that may be returned
   */
  Splits split(ScanRequest scan, int workers, int most);

  /**
   * Streams one split in constant memory. It must give every row in the scan's range. It may give
   * other rows too, which the engine drops. A read that ends early must throw.
   */
  BatchReader read(ScanRequest scan, String split);

  /**
   * Takes a snapshot that other processes can read in, and holds it until this source is closed. A
   * {@link #read} that cannot use the snapshot must throw {@code SNAPSHOT_LOST}. The job is then
   * planned again.
   *
   * @return the snapshot's name, or empty if the server cannot share one
   */
  default Optional<String> exportSnapshot() {
    return Optional.empty();
  }

  /** Answers questions about the cursor. Without this, the engine reads the whole cursor column. */
  default Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    return Optional.empty();
  }

  /** Checksums that the source computes itself, which make {@code verify} faster. */
  default Optional<RowChecksums> checksums() {
    return Optional.empty();
  }

  /** The source's files. A connector that reads files must provide them. */
  default Optional<SourceFolder> folder() {
    return Optional.empty();
  }

  /** For a source with no {@link #cursorStatistics}: whether a lower bound makes a read cheaper. */
  default boolean scansFromBound() {
    return false;
  }

  /** The state of the database's counter, if the cursor is a {@link CursorType#ROWVERSION}. */
  default Optional<RowVersionCounter> rowVersions(Cursor cursor) {
    return Optional.empty();
  }

  /** The time and the zone at the source, if it has a clock of its own. */
  default Optional<ZonedDateTime> now() {
    return Optional.empty();
  }

  /** The open transactions, which could still commit rows with cursors below the highest one. */
  default Set<Transaction> openTransactions() {
    return Set.of();
  }

  /**
   * The row-level security that applies to this connection's user now, if any. The engine asks when
   * it plans a read and again after each split, so this must be cheap.
   */
  default Optional<RowSecurityFilter> rowFilter() {
    return Optional.empty();
  }

  /** Warnings about this cursor, such as that it has no index. */
  default List<Problem> cursorWarnings(Cursor cursor) {
    return List.of();
  }

  @Override
  void close();
}
