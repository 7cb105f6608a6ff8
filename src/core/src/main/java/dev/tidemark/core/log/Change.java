package dev.tidemark.core.log;

import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Kind;
import dev.tidemark.core.type.Schema;

/** What happened to a row. Its ordinal is staged, so add only at the end. */
public enum Change {
  /** The row now has these values. */
  UPSERT,
  /** The row with this key is gone. Its other values mean nothing. */
  DELETE,
  /**
   * An update that left some values out as unchanged, of a row that the source no longer has, so
   * that they could not be looked up. It counts only where the row before it is known.
   */
  PATCH;

  /** Holds a change's ordinal. */
  public static final Column KIND = Column.of("tidemark_change", DataType.of(Kind.SMALLINT));

  /** When it happened. The changes of one transaction share a time, and later ones have a later. */
  public static final Column TIME = Column.of("tidemark_time", DataType.of(Kind.TIMESTAMPTZ));

  /**
   * The columns whose values the log left out as unchanged, by their places from 0, as in {@code
   * ,2,5,}; NULL if there are none. What the row holds there was looked up later, and yields to the
   * value that its key had just before.
   */
  public static final Column KEPT = Column.of("tidemark_kept", DataType.TEXT);

  /** The columns of a table, followed by these three. */
  public static Schema of(Schema columns) {
    return columns.plus(KIND).plus(TIME).plus(KEPT);
  }

  /** How {@link #KEPT} names one column. */
  public static String keeping(int column) {
    return "," + column + ",";
  }
}
