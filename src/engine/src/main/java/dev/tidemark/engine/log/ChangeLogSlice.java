package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One slice of a backlog. It holds whole transactions, and each sink has received either all of
 * them or none.
 *
 * @param end the position of a sink that has received this slice
 * @param truncated the time of the TRUNCATE at the start of the slice, if there is one
 */
public record ChangeLogSlice(ReadPosition end, List<Piece> pieces, @Nullable Long truncated)
    implements Serializable {
  /** The rows of a spool from {@code from}, up to and not including {@code to}. */
  public record Rows(long from, long to) implements Serializable {
    long count() {
      return to - from;
    }
  }

  /** Ranges of rows in one spool file, in order. Rows are numbered from the start of the file. */
  public record Piece(StagingReceipt file, List<Rows> rows) implements Serializable {}

  boolean isPast(ReadPosition group) {
    return requireNonNull(end.watermark()).isAbove(group.watermark());
  }

  long rows() {
    return pieces.stream().flatMap(piece -> piece.rows().stream()).mapToLong(Rows::count).sum();
  }
}
