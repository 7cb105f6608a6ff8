package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import org.jspecify.annotations.Nullable;

/** A value from a file and its location, to show in a message. */
record ExampleValue(String text, FileLine place) {
  private static final int KEPT_BYTES = 400;

  static ExampleValue of(TextFile file, RawRecord row, int from, int to) {
    return new ExampleValue(
        row.text(from, Math.min(to, from + KEPT_BYTES)), new FileLine(file.name(), row.line()));
  }

  /** Returns the first example that exists. Adds {@code lines} to the later one's line number. */
  static @Nullable ExampleValue first(
      @Nullable ExampleValue earlier, @Nullable ExampleValue later, long lines) {
    return earlier != null || later == null
        ? earlier
        : new ExampleValue(
            later.text, new FileLine(later.place.file(), later.place.line() + lines));
  }

  /** Returns the error for this value when it has two possible meanings. */
  Problem ambiguous(String column, String meanings, String fix) {
    String what = BadRowException.subject(column) + " holds " + Problem.quote(text);
    return new Problem(ErrorCode.BAD_ROW, what + ", which could have " + meanings, place, fix);
  }
}
