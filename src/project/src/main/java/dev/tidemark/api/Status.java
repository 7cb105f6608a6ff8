package dev.tidemark.api;

/** What came of one source or sink. */
public enum Status {
  SUCCESS,
  FAILED,
  /** It was not loaded, or not to its end, because something else failed or was busy. */
  SKIPPED
}
