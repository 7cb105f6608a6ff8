package dev.tidemark.spi.cursor;

import java.io.Serializable;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A range of cursor values. A null bound means that the range has no end on that side. */
public record Interval(@Nullable Bound lower, @Nullable Bound upper) implements Serializable {
  public static final Interval ALL = new Interval(null, null);

  public static Interval from(@Nullable Bound lower) {
    return new Interval(lower, null);
  }

  public static Interval upTo(@Nullable Bound upper) {
    return new Interval(null, upper);
  }

  public static Interval above(@Nullable CursorValue value) {
    return from(value == null ? null : Bound.excluding(value));
  }

  public static Interval between(CursorValue first, CursorValue last) {
    return new Interval(Bound.including(first), Bound.including(last));
  }

  public boolean contains(CursorValue value) {
    return (lower == null || value.compareTo(lower.value()) >= (lower.inclusive() ? 0 : 1))
        && (upper == null || upper.value().compareTo(value) >= (upper.inclusive() ? 0 : 1));
  }

  public boolean isEmpty() {
    return lower != null
        && upper != null
        && lower.value().compareTo(upper.value())
            >= (lower.inclusive() && upper.inclusive() ? 1 : 0);
  }

  /** What lies in both. */
  public Interval and(Interval other) {
    return new Interval(
        Bound.highest(lower, other.lower),
        Bound.AS_UPPER.compare(upper, other.upper) <= 0 ? upper : other.upper);
  }

  /** The interval as a SQL condition on {@code column}, with values spelled by {@code literal}. */
  public String toSql(String column, Function<CursorValue, String> literal) {
    StringJoiner sql = new StringJoiner(" AND ").setEmptyValue(column + " IS NOT NULL");
    if (lower != null) {
      sql.add(column + (lower.inclusive() ? " >= " : " > ") + literal.apply(lower.value()));
    }
    if (upper != null) {
      sql.add(column + (upper.inclusive() ? " <= " : " < ") + literal.apply(upper.value()));
    }
    return sql.toString();
  }
}
