package dev.tidemark.engine.log;

import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import java.util.Locale;

/**
 * What a change feed says of one change, beyond its row. The spool holds it as one text.
 *
 * @param position sorts as text in the order of one table's changes. It is the log position after
 *     which the change's transaction came, and the change's number in that transaction.
 */
public record ChangeEvent(Operation operation, String position) {
  /** The spool's last column. It is NULL unless a sink is a change feed. */
  public static final Column COLUMN = Column.of("tidemark_event", DataType.TEXT);

  /**
   * The number of a transaction's first change. A snapshot at the same position has the lower ones.
   */
  static final long FIRST_CHANGE = 2;

  private static final int POSITION_DIGITS = 20;
  private static final int NUMBER_DIGITS = 10;

  /** The values of a feed's column {@code _op}. */
  public enum Operation {
    SNAPSHOT,
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The columns of a table, followed by all that the spool adds. */
  public static Schema withSpoolColumns(Schema columns) {
    return ChangeKind.withChangeColumns(columns).plus(COLUMN);
  }

  public static ChangeEvent of(Operation operation, CursorValue after, long number) {
    return new ChangeEvent(
        operation, textOf(after) + "-" + padded(Long.toHexString(number), NUMBER_DIGITS));
  }

  /** A log position as the first part of {@link #position}. */
  public static String textOf(CursorValue position) {
    return padded(position.number().toBigInteger().toString(16), POSITION_DIGITS);
  }

  /**
   * The log is read from the sink that is furthest behind, which may be before a feed's own
   * snapshot.
   */
  public ChangeEvent notBefore(String floor) {
    return position.compareTo(floor) < 0
        ? new ChangeEvent(operation, floor + position.substring(floor.length()))
        : this;
  }

  private static String padded(String hex, int digits) {
    return "0".repeat(Math.max(0, digits - hex.length())) + hex.toUpperCase(Locale.ROOT);
  }

  String encode() {
    return operation.name() + " " + position;
  }

  public static ChangeEvent decode(String text) {
    int space = text.indexOf(' ');
    return new ChangeEvent(Operation.valueOf(text.substring(0, space)), text.substring(space + 1));
  }

  /** Whether a spooled row stands for a TRUNCATE, and so has no values. */
  public static boolean isTruncate(Vector events, int row) {
    return !events.isNull(row) && events.getString(row).startsWith(Operation.TRUNCATE.name());
  }
}
