package dev.tidemark.connectors.text;

import dev.tidemark.core.problem.Place;
import org.jspecify.annotations.Nullable;

/** A value to show in a message. */
record Example(String text, Place place) {
  private static final int KEPT_BYTES = 400;

  static Example of(TextFile file, Row row, int from, int to) {
    return new Example(
        row.text(from, Math.min(to, from + KEPT_BYTES)), new Place(file.name(), row.line()));
  }

  /** The first of two, where the later one's line number is too low by {@code lines}. */
  static @Nullable Example first(@Nullable Example earlier, @Nullable Example later, long lines) {
    return earlier != null || later == null
        ? earlier
        : new Example(later.text, new Place(later.place.file(), later.place.line() + lines));
  }
}
