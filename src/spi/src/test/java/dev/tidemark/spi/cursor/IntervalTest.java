package dev.tidemark.spi.cursor;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.math.BigDecimal;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class IntervalTest {
  @Provide
  Arbitrary<CursorValue> values() {
    return Arbitraries.integers()
        .between(-6, 6)
        .map(half -> new CursorValue(CursorType.DECIMAL, BigDecimal.valueOf(half * 5L, 1)));
  }

  @Provide
  Arbitrary<Interval> intervals() {
    Arbitrary<Bound> bounds =
        Combinators.combine(values(), Arbitraries.of(true, false)).as(Bound::new).injectNull(0.2);
    return Combinators.combine(bounds, bounds).as(Interval::new);
  }

  @Property(seed = "1")
  void anIntersectionHoldsWhatBothHold(
      @ForAll("intervals") Interval left,
      @ForAll("intervals") Interval right,
      @ForAll("values") CursorValue value) {
    assertThat(left.and(right).contains(value), is(left.contains(value) && right.contains(value)));
  }

  @Property(seed = "2")
  void anEmptyIntervalHoldsNothing(
      @ForAll("intervals") Interval interval, @ForAll("values") CursorValue value) {
    assertThat(interval.isEmpty() && interval.contains(value), is(false));
  }

  @Property(seed = "3")
  void aBoundAndItsOtherSideCoverEachValueOnce(
      @ForAll("values") CursorValue edge,
      @ForAll boolean inclusive,
      @ForAll("values") CursorValue value) {
    Bound bound = new Bound(edge, inclusive);

    assertThat(
        Interval.upTo(bound).contains(value), is(!Interval.from(bound.flipped()).contains(value)));
  }

  @Property(seed = "4")
  void aValueIsReadBackFromItsStoredText(@ForAll CursorType type, @ForAll long number) {
    long inRange =
        type == CursorType.DATE ? number % 100_000_000 : type.isNumber() ? number : number / 2;
    CursorValue value =
        new CursorValue(
            type,
            BigDecimal.valueOf(
                type.isLogPosition() ? number >>> 1 & ~(0xFL << 44) : inRange,
                type == CursorType.DECIMAL
                    ? 7
                    : type == CursorType.TEXT ? 3 : type.isText() ? 1 : 0));

    assertThat(type.parse(value.toString()), is(value));
  }
}
