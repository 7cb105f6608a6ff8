package dev.tidemark.spi;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One commit to one sink. This record is stored in state, so that a later run can publish it.
 *
 * @param commit matches {@link #COMMIT_PATTERN}, and is unique to the sink and the job
 * @param epoch of the sink's ledger when the job was planned
 * @param staged the published columns, followed by any of {@link #ORDER_COLUMN} and the columns of
 *     {@link ChangeKind}. If they include {@link ChangeKind#KIND}, the rows are a log's changes, in
 *     order.
 * @param merge null to append
 * @param empties whether the target's rows are removed first, in the same commit
 * @param reload a range of the target's rows that is removed first; null for none
 * @param tracking how a merge records deletes and history; null if it does neither
 * @param constraints what a new target gets beyond the merge's key; null for nothing
 */
public record SinkLoad(
    String commit,
    long epoch,
    Schema staged,
    @Nullable Merge merge,
    boolean empties,
    @Nullable Reload reload,
    @Nullable Tracking tracking,
    @Nullable TableConstraints constraints)
    implements Serializable {
  public static final String COMMIT_PATTERN = RunIdentity.PATTERN + "-\\d+";

  /** Splits are numbered from 0 to below this, in the order that their rows were read. */
  public static final int MAX_SPLITS = 4096;

  /**
   * A staged column that holds the cursor, to order rows with the same key. It is never published.
   */
  public static final String ORDER_COLUMN = "tidemark_order";

  private static final Set<String> UNPUBLISHED =
      Set.of(ORDER_COLUMN, ChangeKind.KIND.name(), ChangeKind.TIME.name(), ChangeKind.KEPT.name());

  /** A load that copies no constraints. */
  public SinkLoad(
      String commit,
      long epoch,
      Schema staged,
      @Nullable Merge merge,
      boolean empties,
      @Nullable Reload reload,
      @Nullable Tracking tracking) {
    this(commit, epoch, staged, merge, empties, reload, tracking, null);
  }

  /** A load that neither deletes by key nor keeps history. */
  public SinkLoad(
      String commit,
      long epoch,
      Schema staged,
      @Nullable Merge merge,
      boolean empties,
      @Nullable Reload reload) {
    this(commit, epoch, staged, merge, empties, reload, null);
  }

  /**
   * How a merge records deletes and history.
   *
   * @param history whether each change adds a version, as in {@code scd2}
   * @param sweeps whether the staged rows are the whole source, so that a row of the target which
   *     is not among them counts as deleted at {@code micros}. That is so for a full read, a
   *     snapshot and a TRUNCATE.
   * @param micros in microseconds since 1970, the time of such deletes, and of rows that get no
   *     time from a log or a cursor
   * @param replays whether a row that is dated before its key's latest version was delivered
   *     before, and is skipped. If false, such a row is a real change from a slow clock.
   */
  public record Tracking(
      OnDelete onDelete, boolean history, boolean sweeps, long micros, boolean replays)
      implements Serializable {}

  /**
   * How a merge matches rows.
   *
   * @param orderBy of several rows with one key, the highest in these columns wins, and after that
   *     the row that was read last
   * @param refusesRepeats whether two staged rows with one key are an error
   * @param keepsHigher whether the target keeps its row if that is higher in {@code orderBy}
   */
  public record Merge(
      List<String> keys, List<String> orderBy, boolean refusesRepeats, boolean keepsHigher)
      implements Serializable {}

  /** The error for a row that has NULL in a column of the key. */
  public static TidemarkException nullKey(String column) {
    return new TidemarkException(
        ErrorCode.BAD_KEY,
        "the merge key " + Problem.quote(column) + " is NULL in a row",
        "correct the row at the source, or filter it out in the SQL");
  }

  /** The rows whose {@code column} lies from {@code first} to {@code last}, both included. */
  public record Reload(String column, CursorType type, String first, String last)
      implements Serializable {
    public Interval interval() {
      return Interval.between(type.parse(first), type.parse(last));
    }
  }

  /** The same load under another name, which gives it a stage of its own. */
  public SinkLoad withCommit(String other) {
    return new SinkLoad(other, epoch, staged, merge, empties, reload, tracking, constraints);
  }

  /** The columns of a merge's key, in the key's order; none for an append. */
  public Schema key() {
    return named(merge == null ? List.of() : merge.keys());
  }

  private Schema named(List<String> names) {
    return new Schema(names.stream().map(name -> staged.get(staged.indexOf(name))).toList());
  }

  /** The {@link #constraints}, which may be none. */
  public TableConstraints copiedConstraints() {
    return requireNonNullElse(constraints, TableConstraints.NONE);
  }

  /** The columns of the primary key that a new table gets. */
  public Schema primaryKey() {
    if (merge == null) {
      return named(copiedConstraints().primaryKey());
    }
    return keepsHistory() ? key().plus(TrackingColumns.VALID_FROM) : key();
  }

  public boolean keepsHistory() {
    return tracking != null && tracking.history();
  }

  /** Whether its rows are a log's changes. */
  public boolean hasLogChanges() {
    return staged.columns().contains(ChangeKind.KIND);
  }

  /** The columns that the target gets. */
  public Schema published() {
    return staged.filter(column -> !UNPUBLISHED.contains(column.name()));
  }
}
