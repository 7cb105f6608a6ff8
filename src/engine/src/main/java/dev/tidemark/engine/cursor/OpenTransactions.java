package dev.tidemark.engine.cursor;

import dev.tidemark.spi.Source;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.state.ReadPosition;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The transactions that could still commit rows at or below the cursor that was just read. */
record OpenTransactions(Set<Source.Transaction> open) {

  private static final int POLLS = 20;
  private static final Duration PAUSE = Duration.ofMillis(20);

  /** Ends the wait sooner where each listing is slow. */
  private static final Duration PATIENCE = Duration.ofMillis(1200);

  /** Lists them, and gives them a moment to end. Call it after reading the highest cursor. */
  static OpenTransactions await(Source source) {
    Set<Source.Transaction> open = source.openTransactions();
    long start = System.nanoTime();
    for (int i = 0;
        i < POLLS && !open.isEmpty() && System.nanoTime() - start < PATIENCE.toNanos();
        i++) {
      LockSupport.parkNanos(PAUSE.toNanos());
      Set<String> before = open.stream().map(Source.Transaction::id).collect(Collectors.toSet());
      open =
          source.openTransactions().stream()
              .filter(each -> before.stream().anyMatch(each::mayHaveBeen))
              .collect(Collectors.toSet());
    }
    return new OpenTransactions(open);
  }

  /**
   * Where the rows of each could lie. One that was not open at the last listing began after the
   * horizon of that listing was read.
   *
   * @param unknown what to assume when there was no such listing
   */
  Map<String, Interval> pins(@Nullable ReadPosition before, Supplier<Interval> unknown) {
    Map<String, Interval> earlier = before == null ? Map.of() : before.pins();
    Map<String, Interval> pins = new TreeMap<>();
    Interval since = null;
    for (Source.Transaction transaction : open) {
      Interval pin = earlier.get(transaction.id());
      if (pin == null) {
        if (since == null) {
          since =
              before == null || before.horizon() == null
                  ? unknown.get()
                  : Interval.from(Bound.including(before.horizon()));
        }
        pin =
            Interval.from(
                lowest(
                    since.lower(),
                    earlier.entrySet().stream()
                        .filter(old -> transaction.mayHaveBeen(old.getKey()))
                        .map(Map.Entry::getValue)
                        .toList()));
      }
      pins.put(transaction.id(), pin);
    }
    return pins;
  }

  /** The lowest of a bound and of the pins' lower bounds. */
  static @Nullable Bound lowest(@Nullable Bound bound, Collection<Interval> pins) {
    Bound lowest = bound;
    for (Interval pin : pins) {
      lowest = Bound.lowest(lowest, pin.lower());
    }
    return lowest;
  }
}
