package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.BAD_KEY;
import static dev.tidemark.spi.problem.ErrorCode.OTHER_COLUMNS;
import static dev.tidemark.spi.problem.ErrorCode.REPEATED_KEYS;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.type.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that are read again are delivered only if they are new or different. */
class DeduplicationTest extends EngineFixture {
  @Test
  void aRowThatTiesWithTheWatermarkIsLoadedOnce() {
    put("1|a|2024-01-01");
    run();
    put("2|a|2024-01-01");
    assertThat(run().rows(), is(1L));
    runIdle();
    assertMirrored();
  }

  @Test
  void aRowThatChangesAndKeepsItsCursorAtTheWatermarkIsDeliveredAgain() {
    put("1|a|2024-01-01", "2|a|2024-01-01");
    run();
    put("1|b|2024-01-01");
    run();
    runIdle();
    assertHold("1b 2a", "1a 1b 2a");
  }

  @Test
  void nullAndEmptyTextAreDifferentValues() {
    put("1|NULL|2024-01-01");
    run();
    put("1||2024-01-01");
    run();
    assertHold("1", "1 1NULL");
  }

  @Test
  void aTieArrivesTogetherWithNewerRows() {
    fillDays(2);
    run();
    put("3|a|2024-01-02", "4|a|2024-01-03", "5|a|2024-01-04");
    assertThat(run().rows(), is(3L));
    assertMirrored();
  }

  @Test
  void identicalRowsOfATableWithNoKeyAreCounted() {
    source.createTable("t", columns("timestamp"));
    put("1|a|2024-01-01", "1|a|2024-01-01");
    run();
    put("1|a|2024-01-01");
    run();
    runIdle();
    assertHold("1a", "1a 1a 1a");
  }

  @Test
  void microsecondsTellRowsApart() {
    put("1|a|2024-01-01 09:00:00.999600");
    run();
    put("2|a|2024-01-01 09:00:00.999700");
    run();
    runIdle();
    assertMirrored();
    assertThat(watermark(), is("2024-01-01T09:00:00.999700"));
  }

  @Test
  void aNewColumnDoesNotMakeTheRowsAtTheWatermarkNew() {
    sinks.replaceAll((sink, settings) -> settings + ", schema_policy: additive");
    fillDays(1);
    run();
    source.createTable("t", columns("timestamp").plus(column("n", "bigint")), "id");
    put("1|a|2024-01-01|7", "2|a|2024-01-01|7");
    run();
    runIdle();
    assertThat(
        target.rows("log"), contains("1|a|2024-01-01 00:00:00|NULL", "2|a|2024-01-01 00:00:00|7"));
  }

  @Test
  void afterAColumnChangesItsTypeTheRowsAtTheWatermarkAreCountedAndNotCompared() {
    fillDays(1);
    run();
    source.createTable(
        "t",
        Schema.of(column("id", "int"), column("v", "varchar"), column("ts", "timestamp")),
        "id");
    fillDays(2);
    run().warns(OTHER_COLUMNS);
    runIdle().quietly();
    assertMirrored();
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp, 2024-01-03, 2024-01-02",
    "varchar, 2024-05-01T09:00:00+00:00, 2024-05-01T15:00:00+07:00"
  })
  void theHighestCursorWinsARepeatedKey(String type, String later, String earlier) {
    cursorOf(type);
    sinks.put("copy", "strategy: merge, keys: [v]");
    put("1|a|" + earlier, "2|a|" + later, "3|a|" + earlier, "4|a|" + earlier);
    run().quietly();
    assertHold("2a", "1a 2a 3a 4a");
  }

  @Test
  void aRepeatedKeyWithNothingToOrderItByGetsAWarningOrIsRefused() {
    read("");
    fillDays(2);
    sinks.put("copy", "strategy: merge, keys: [v], duplicates: fail");
    attempt().fails(BAD_KEY);
    assertBothHold("");
    sinks.put("copy", "strategy: merge, keys: [v]");
    run().warns(REPEATED_KEYS);
  }
}
