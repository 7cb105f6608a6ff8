package dev.tidemark.connectors.text;

/**
 * The records of a text file that start in a range of its bytes.
 *
 * @param line the number of the line at {@code start}
 */
public record Piece(long start, long end, long line) {
  public static final Piece WHOLE = new Piece(0, Long.MAX_VALUE, 1);

  /** This piece and the one that follows it, as one. */
  public Piece through(Piece later) {
    return new Piece(start, later.end, line);
  }

  Piece down(long lines) {
    return new Piece(start, end, line + lines);
  }
}
