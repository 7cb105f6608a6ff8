package dev.tidemark.spi.spec;

import java.util.Locale;

/** How a sink applies rows to its target. */
public enum WriteStrategy {
  APPEND,
  REPLACE,
  MERGE,
  SCD2;

  /** Whether it matches rows by their keys. */
  public boolean isKeyed() {
    return this == MERGE || this == SCD2;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
