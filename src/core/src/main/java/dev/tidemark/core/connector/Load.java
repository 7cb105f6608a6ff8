package dev.tidemark.core.connector;

import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.type.Schema;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One commit to one sink. This record is stored in state, so that a later run can publish it.
 *
 * @param commit matches {@link #COMMIT_PATTERN}, and is unique to the sink and the job
 * @param epoch of the sink's ledger when the job was planned
 * @param staged the columns that are staged, which may include {@link #ORDER_COLUMN}
 * @param merge null to append
 * @param empties whether the target's rows are removed first
 * @param reload a range of the target's rows that is removed first, if any
 */
public record Load(
    String commit,
    long epoch,
    Schema staged,
    @Nullable Merge merge,
    boolean empties,
    @Nullable Reload reload)
    implements Serializable {
  public static final String COMMIT_PATTERN = RunIdentity.PATTERN + "-\\d+";

  /** Splits are numbered from 0 to below this, in the order that their rows were read. */
  public static final int MAX_SPLITS = 4096;

  /** Carries a cursor that the pipeline's SQL left out, to order repeated keys. Never published. */
  public static final String ORDER_COLUMN = "tidemark_order";

  /**
   * How rows are matched.
   *
   * @param orderBy of rows with one key, the highest in these columns wins, then the last read
   * @param keepsHigher whether the row that the target has takes part in that too
   */
  public record Merge(
      List<String> keys, List<String> orderBy, boolean refusesRepeats, boolean keepsHigher)
      implements Serializable {}

  /** The rows whose {@code column} lies from {@code first} to {@code last}, both included. */
  public record Reload(String column, CursorType type, String first, String last)
      implements Serializable {
    public Interval interval() {
      return Interval.between(type.parse(first), type.parse(last));
    }
  }

  /** The columns of a merge's key, in the key's order; none for an append. */
  public Schema key() {
    return new Schema(
        merge == null
            ? List.of()
            : merge.keys().stream().map(name -> staged.get(staged.indexOf(name))).toList());
  }

  /** The columns that the target gets. */
  public Schema published() {
    return staged.filter(column -> !column.name().equals(ORDER_COLUMN));
  }
}
