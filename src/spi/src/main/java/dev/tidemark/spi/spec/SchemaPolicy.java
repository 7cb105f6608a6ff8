package dev.tidemark.spi.spec;

import java.util.Locale;

/**
 * How far a target's columns may follow those of its rows. Each allows what the one before does.
 * None drops or narrows.
 */
public enum SchemaPolicy {
  FAIL_ON_CHANGE,
  ADDITIVE,
  EVOLVE;

  public boolean allows(SchemaPolicy needed) {
    return compareTo(needed) >= 0;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
