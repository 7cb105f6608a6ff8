package dev.tidemark.connectors.text;

/**
 * A piece of a file: the records, or Parquet row groups, that start in a range of bytes.
 *
 * @param line the number of the line at {@code start}
 */
public record TextFileRange(long start, long end, long line) {
  public static final TextFileRange WHOLE = from(0, 1);

  /** Returns the range from an offset to the end of the file. */
  public static TextFileRange from(long start, long line) {
    return new TextFileRange(start, Long.MAX_VALUE, line);
  }

  /** Returns the range from the start of this piece to the end of a later piece. */
  public TextFileRange through(TextFileRange later) {
    return new TextFileRange(start, later.end, line);
  }

  TextFileRange plusLines(long lines) {
    return new TextFileRange(start, end, line + lines);
  }
}
