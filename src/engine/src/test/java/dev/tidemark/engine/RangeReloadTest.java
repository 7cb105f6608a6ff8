package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.RANGE_CUT;
import static dev.tidemark.spi.problem.ErrorCode.USAGE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import org.junit.jupiter.api.Test;

/** What {@code --from} and {@code --to} load again. */
class RangeReloadTest extends EngineFixture {
  @Test
  void aRangeIsReloadedOnceAndTheWatermarkStays() {
    fillDays(4);
    run();
    put("1|b|2024-01-01", "2|b|2024-01-02", "3|b|2024-01-03");
    run(reload("2024-01-02", "2024-01-03")).quietly();
    assertBothHold("1a 2b 3b 4a");
    assertThat(watermark(), is("2024-01-04"));
  }

  @Test
  void aReloadPastTheWatermarkLeavesAnAppendedTableNoRowTwice() {
    fillDays(2);
    attempt(new CallScript(), reload("2024-01-01", "2024-02-01")).fails(USAGE);
    run();
    put("3|a|2024-01-02", "4|a|2024-01-09");
    run(reload("2024-01-01", "2024-02-01")).warns(RANGE_CUT);
    assertHold("1a 2a 3a 4a", "1a 2a");
    run();
    assertMirrored();
  }

  @Test
  void aReloadDoesNotBringBackAnOlderVersionOfAKey() {
    sinks.put("copy", "strategy: merge, keys: [v]");
    fillDays(3);
    run();
    run(reload("2024-01-01", "2024-01-02"));
    assertThat(copy(), is("3a"));
  }

  @Test
  void aRangeThatEndsBeforeItStartsIsRefused() {
    fillDays(2);
    run();
    attempt(new CallScript(), reload("2024-01-02", "2024-01-01")).fails(USAGE);
    assertMirrored();
  }
}
