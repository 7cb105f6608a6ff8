package dev.tidemark.engine.cursor;

import dev.tidemark.spi.Source;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.state.ReadPosition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The open transactions that could still commit rows at or below the highest cursor. */
record OpenTransactions(Set<Source.Transaction> open) {

  private static final int POLLS = 20;
  private static final Duration PAUSE = Duration.ofMillis(20);

  /** Limits the total wait on a source where listing the transactions is slow. */
  private static final Duration PATIENCE = Duration.ofMillis(1200);

  /**
   * Lists the open transactions, and waits briefly for them to end. Call this method after reading
   * the highest cursor.
   */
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
   * Returns a <em>pin</em> for each transaction: the cursor range in which its rows could be. A
   * transaction that the last run did not see began later, so its rows are at or above that run's
   * horizon.
   *
   * @param unknown the range to assume if no earlier run stored a horizon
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
        List<Interval> inherited =
            earlier.keySet().stream().filter(transaction::mayHaveBeen).map(earlier::get).toList();
        pin = Interval.from(lowest(since.lower(), inherited));
      }
      pins.put(transaction.id(), pin);
    }
    return pins;
  }

  /** Returns the lowest among a bound and the lower bounds of the intervals. */
  static @Nullable Bound lowest(@Nullable Bound bound, Collection<Interval> pins) {
    Bound lowest = bound;
    for (Interval pin : pins) {
      lowest = Bound.lowest(lowest, pin.lower());
    }
    return lowest;
  }
}
