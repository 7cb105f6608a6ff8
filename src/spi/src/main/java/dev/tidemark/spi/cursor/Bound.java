package dev.tidemark.spi.cursor;

import java.io.Serializable;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One end of an interval. Where a bound may be null, null means that there is no end. */
public record Bound(CursorValue value, boolean inclusive) implements Serializable {
  /** Orders lower bounds, from the one that admits most. */
  public static final Comparator<@Nullable Bound> AS_LOWER =
      Comparator.nullsFirst(
          Comparator.comparing(Bound::value).thenComparing(bound -> !bound.inclusive()));

  /** Orders upper bounds, from the one that admits least. */
  public static final Comparator<@Nullable Bound> AS_UPPER =
      Comparator.nullsLast(Comparator.comparing(Bound::value).thenComparing(Bound::inclusive));

  public static Bound including(CursorValue value) {
    return new Bound(value, true);
  }

  public static Bound excluding(CursorValue value) {
    return new Bound(value, false);
  }

  /** Of two lower bounds, the one that admits more. */
  public static @Nullable Bound lowest(@Nullable Bound left, @Nullable Bound right) {
    return AS_LOWER.compare(left, right) <= 0 ? left : right;
  }

  /** Of two lower bounds, the one that admits less. */
  public static @Nullable Bound highest(@Nullable Bound left, @Nullable Bound right) {
    return AS_LOWER.compare(left, right) >= 0 ? left : right;
  }

  /** The bound of the interval that begins where this one ends, or ends where this one begins. */
  public Bound flipped() {
    return new Bound(value, !inclusive);
  }
}
