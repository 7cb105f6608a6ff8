package dev.tidemark.spi.spec;

import java.util.Locale;

/**
 * Which changes to a target's columns are allowed when the columns of the rows change. Each policy
 * allows all that the one before it allows. No policy drops a column or narrows a type.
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
