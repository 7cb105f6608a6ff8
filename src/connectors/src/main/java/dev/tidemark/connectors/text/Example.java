package dev.tidemark.connectors.text;

import dev.tidemark.core.problem.Place;

/** A value to show in a message. */
record Example(String text, Place place) {
  private static final int KEPT_BYTES = 400;

  static Example of(TextFile file, Row row, int from, int to) {
    return new Example(
        row.text(from, Math.min(to, from + KEPT_BYTES)), new Place(file.name(), row.line()));
  }
}
