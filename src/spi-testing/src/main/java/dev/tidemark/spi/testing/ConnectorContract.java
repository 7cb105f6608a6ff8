package dev.tidemark.spi.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every connector owes, as a sink and as a source. Extend it, and say how to connect.
 *
 * <pre>{@code
 * class AcmeTest extends ConnectorContract {
 *   protected String connection() {
 *     return "connector: acme, root: data";
 *   }
 * }
 * }</pre>
 */
public abstract class ConnectorContract {
  public static final Schema PAIRS = SampleBatches.schema(List.of("bigint", "varchar"));

  @SuppressWarnings("NullAway.Init") // JUnit sets it.
  @TempDir
  protected Path folder;

  protected ConnectorUnderTest specs;
  protected Sink sink;

  /** The settings of a connection to an empty system, on one line of YAML. */
  protected abstract String connection();

  /** Settings that both the read and the write need, each after a comma. */
  protected String format() {
    return "";
  }

  /** The types that come back as the very type that went in. */
  protected List<String> types() {
    return Stream.concat(
            SampleBatches.FLAT.stream(),
            Stream.of("bigint[]", "varchar[]", "decimal(30,2)[]", "timestamp[]"))
        .toList();
  }

  /** Whether it holds only finite numbers, and only the years 1 to 9999. */
  protected boolean hasCalendarLimits() {
    return false;
  }

  /** What a source needs to be told in order to read these types, after a comma. */
  protected String declaring(List<String> types) {
    return "";
  }

  @BeforeEach
  protected void open() {
    specs = new ConnectorUnderTest(folder, connection());
    sink = specs.sink(format());
  }

  @AfterEach
  protected void close() {
    sink.close();
  }

  protected StagingReceipt stage(SinkLoad load, int split, String... rows) {
    return ConnectorUnderTest.stage(sink, load, split, SampleBatches.of(load.staged(), rows));
  }

  protected RowCounts commit(SinkLoad.@Nullable Merge merge, boolean empties, String... rows) {
    long epoch = sink.ledger().epoch();
    SinkLoad load = ConnectorUnderTest.load(100 + (int) epoch, epoch, PAIRS, merge, empties);
    sink.check(load);
    return sink.publish(load, List.of(stage(load, 0, rows)), "{}");
  }

  protected List<String> contents(String options) {
    sink.close();
    try (Source source = specs.source(format() + options)) {
      Schema columns = source.describe().columns();
      return columns.size() == 0
          ? List.of()
          : ConnectorUnderTest.read(source, new ScanRequest(columns, null)).stream()
              .sorted()
              .toList();
    }
  }

  @Test
  protected void onlyRowsWithReceiptsArePublishedAndOnlyOnce() {
    commit(null, false, "0|old");
    SinkLoad load = ConnectorUnderTest.load(1, 1, PAIRS, null, false);
    stage(load, 0, "1|lost attempt");
    List<StagingReceipt> receipts = List.of(stage(load, 0, "1|a"), stage(load, 1, "2|b", "3|NULL"));
    assertThat(contents(""), contains("0|old"));

    RowCounts counts = sink.publish(load, receipts, "{\"k\":\"3\"}");

    assertThat(sink.publish(load, receipts, "{\"k\":\"3\"}"), is(counts));
    assertThat(sink.abandon(load), is(Optional.of(counts)));
    assertThat(
        sink.ledger(),
        is(new SinkLedger(2, load.commit(), "{\"k\":\"3\"}", new RowCounts(3, 0, 0, 0))));
    assertThat(contents(""), contains("0|old", "1|a", "2|b", "3|NULL"));
  }

  @Test
  protected void aLostAttemptStaysOutOfANewTarget() {
    SinkLoad load = ConnectorUnderTest.load(1, 0, PAIRS, null, false);
    stage(load, 0, "1|lost attempt");

    sink.publish(load, List.of(stage(load, 0, "1|a")), "{}");

    assertThat(contents(""), contains("1|a"));
  }

  @ParameterizedTest
  @CsvSource({"abandoned, OVERTAKEN", "overtaken, OVERTAKEN", "swept, STAGING_LOST"})
  protected void aLoadThatHasMissedItsChanceChangesNothing(String fate, ErrorCode code) {
    commit(null, false, "0|old");
    SinkLoad load = ConnectorUnderTest.load(1, 1, PAIRS, null, true);
    List<StagingReceipt> receipts = List.of(stage(load, 0, "1|late"));
    switch (fate) {
      case "abandoned" -> assertThat(sink.abandon(load), is(Optional.empty()));
      case "overtaken" -> commit(null, true, "0|old");
      default -> sink.removeStaging();
    }

    assertThat(
        assertThrows(TidemarkException.class, () -> sink.publish(load, receipts, "{}"))
            .problem()
            .code(),
        is(code));

    assertThat(contents(""), contains("0|old"));
  }

  /** Settings travel to workers, which read them before they have loaded any plugin. */
  @Test
  void settingsHoldOnlyTypesThatEveryWorkerHas() {
    Stream.of(
            specs.connectionSpec().options(),
            specs.readSpec(format()).options(),
            specs.writeSpec(format()).options())
        .flatMap(options -> options.values().values().stream())
        .forEach(
            value ->
                assertThat(
                    value.getClass().getName(),
                    matchesPattern("(java|dev\\.tidemark\\.spi)\\..*")));
  }

  @Test
  void emptyingReplacesTheRows() {
    commit(null, false, "1|a", "2|b");

    commit(null, true, "3|c");

    assertThat(contents(""), contains("3|c"));
  }

  @Test
  protected void aScanDeliversEveryRowOfItsRange() {
    commit(null, false, "1|a", "2|b", "3|c", "NULL|d");
    sink.close();
    CursorValue two = CursorType.INTEGER.parse("2");
    try (Source source = specs.source(format())) {
      Cursor cursor = Cursor.of("c0", CursorType.INTEGER);
      ScanRequest scan =
          new ScanRequest(
              source.describe().columns(),
              new CursorRange(cursor, List.of(Interval.from(Bound.including(two))), true));

      assertThat(ConnectorUnderTest.read(source, scan), hasItems("2|b", "3|c", "NULL|d"));
      source
          .cursorStatistics(cursor)
          .ifPresent(
              axis ->
                  assertThat(
                      List.of(
                          axis.highest(Interval.ALL, 1).orElseThrow(),
                          axis.lowest(Interval.above(two)).orElseThrow().toString(),
                          axis.count(Interval.ALL),
                          axis.nulls()),
                      contains(two, "3", 3L, 1L)));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  protected void randomAndExtremeValuesComeBackEqual(int seed) {
    List<String> types =
        seed % 2 == 0 ? types() : types().stream().filter(type -> !type.endsWith("]")).toList();
    Batch batch =
        SampleBatches.random(
            SampleBatches.schema(types), new Random(seed), 300, hasCalendarLimits());
    SinkLoad load = ConnectorUnderTest.load(1, 0, batch.schema(), null, false);

    sink.publish(load, List.of(ConnectorUnderTest.stage(sink, load, 0, batch)), "{}");

    List<String> found = contents(declaring(types));
    List<String> expected = SampleBatches.text(batch).stream().sorted().toList();
    assertThat(found, hasSize(expected.size()));
    IntStream.range(0, found.size())
        .forEach(row -> assertThat(found.get(row), is(expected.get(row))));
  }
}
