package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One slice of a backlog: whole transactions, which every sink has had either all or none of.
 *
 * @param end where a sink stands once it has them
 * @param truncated the time of the TRUNCATE that it starts with, if it does
 */
public record ChangeLogSlice(ReadPosition end, List<Piece> pieces, @Nullable Long truncated)
    implements Serializable {
  /** The rows of a spool from {@code from}, up to and not including {@code to}. */
  public record Rows(long from, long to) implements Serializable {
    long count() {
      return to - from;
    }
  }

  /** Some rows of one file, counted from its start, in order. */
  public record Piece(StagingReceipt file, List<Rows> rows) implements Serializable {}

  boolean isPast(ReadPosition group) {
    return requireNonNull(end.watermark()).isAbove(group.watermark());
  }

  long rows() {
    return pieces.stream().flatMap(piece -> piece.rows().stream()).mapToLong(Rows::count).sum();
  }
}
