package dev.tidemark.spi.spec;

import java.util.Locale;

/** What a sink does with a row that its source no longer has. */
public enum OnDelete {
  /** Removes it, or closes its version. */
  DELETE,
  /** Marks it, until its key returns. */
  SOFT,
  IGNORE;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
