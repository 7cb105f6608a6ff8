package dev.tidemark.spi.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.RowChecksums;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What a connector with {@link Capability#MERGE} owes, beyond what every connector does. */
public abstract class MergeContract extends ConnectorContract {
  protected static final SinkLoad.Merge BY_KEY =
      new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

  protected final List<Problem> warnings = new ArrayList<>();

  @Test
  protected void aMergeCountsOnlyRealChangesAndTheLastRowOfAKeyWins() {
    assertThat(commit(BY_KEY, false, "1|x", "1|a", "2|b", "3|NULL"), is(new RowCounts(3, 0, 0, 1)));

    assertThat(
        commit(BY_KEY, false, "1|a", "2|NULL", "3|NULL", "4|x", "4|d"),
        is(new RowCounts(1, 1, 0, 1)));

    assertThat(contents(""), contains("1|a", "2|NULL", "3|NULL", "4|d"));
    try (Source source = specs.source("")) {
      assertThat(source.describe().primaryKey(), contains("c0"));
    }
  }

  @Test
  protected void aMergeCanKeepARowThatOutranksTheNewOne() {
    SinkLoad.Merge ranked = new SinkLoad.Merge(List.of("c0"), List.of("c1"), false, true);
    commit(ranked, false, "1|m", "2|m", "3|m", "4|NULL");

    commit(ranked, false, "1|a", "2|z", "3|NULL", "4|a");

    assertThat(contents(""), contains("1|m", "2|z", "3|m", "4|a"));
  }

  @Test
  protected void theKeyOfAMergeMayBeAllItsColumns() {
    SinkLoad.Merge both = new SinkLoad.Merge(List.of("c0", "c1"), List.of(), false, false);
    commit(both, false, "40|5", "4|05");

    assertThat(commit(both, false, "40|5", "40|05"), is(new RowCounts(1, 0, 0, 0)));
  }

  protected RowCounts commitTo(
      Sink target, List<String> types, SinkLoad.@Nullable Merge merge, String... rows) {
    return commitTo(target, SampleBatches.schema(types), merge, rows);
  }

  protected RowCounts commitTo(
      Sink target, Schema schema, SinkLoad.@Nullable Merge merge, String... rows) {
    try (target) {
      long epoch = target.ledger().epoch();
      SinkLoad load = ConnectorUnderTest.load(100 + (int) epoch, epoch, schema, merge, false);
      warnings.addAll(target.check(load));
      return target.publish(
          load,
          List.of(ConnectorUnderTest.stage(target, load, 0, SampleBatches.of(schema, rows))),
          "{}");
    }
  }

  @Test
  protected void textKeysAndValuesThatDifferOnlyInCaseOrSpacesAreDifferent() {
    List<String> texts = List.of("varchar", "varchar");
    commitTo(sink, texts, BY_KEY, "a|x", "A|x", "a |x");
    assertThat(
        commitTo(sink, texts, BY_KEY, "a|X", "A|x ", "a |x", "á|x"), is(new RowCounts(1, 2, 0, 0)));
    assertThat(contents(""), contains("A|x ", "a |x", "a|X", "á|x"));
  }

  @Test
  protected void aNewColumnIsRefusedUnlessThePolicyIsAdditive() {
    List<String> three = List.of("bigint", "varchar", "date");
    commit(BY_KEY, false, "1|a", "2|b");
    assertThat(
        assertThrows(TidemarkException.class, () -> commitTo(sink, three, BY_KEY, "2|b|2024-01-01"))
            .getMessage(),
        allOf(containsString("has no column 'c2'"), containsString("'additive'")));

    assertThat(
        commitTo(specs.sink(", schema_policy: 'additive'"), three, BY_KEY, "2|b|2024-01-01"),
        is(new RowCounts(0, 1, 0, 0)));
    assertThat(contents(""), contains("1|a|NULL", "2|b|2024-01-01"));
    assertThat(warnings.stream().map(Problem::code).toList(), contains(ErrorCode.COLUMNS_CHANGED));
  }

  @Test
  protected void auditColumnsAreAddedUnaskedAndMakeNoRowAChangedOne() {
    Schema audited = PAIRS.plus(AuditColumns.RUN_ID);
    commit(BY_KEY, false, "1|a", "2|b");
    sink.close();
    assertThat(
        commitTo(specs.sink(", audit: true"), audited, BY_KEY, "1|a|second", "2|c|second"),
        is(new RowCounts(0, 1, 0, 0)));
    assertThat(contents(""), contains("1|a|NULL", "2|c|second"));
    assertThat(warnings, is(empty()));
  }

  private static SinkLoad.Tracking tracking(
      OnDelete onDelete, boolean history, boolean sweeps, long second) {
    return new SinkLoad.Tracking(onDelete, history, sweeps, second * 1_000_000, false);
  }

  /** Each change is a key, a value, + or - or ~ for its kind, its second, and what it kept. */
  private RowCounts apply(SinkLoad.Tracking tracking, String... changes) {
    Schema staged = ChangeKind.withChangeColumns(PAIRS);
    Batch batch = new Batch(staged);
    for (String change : changes) {
      String[] parts = change.split(" ", -1);
      batch.vector(0).addLong(Long.parseLong(parts[0]));
      batch.vector(1).addFrom(SampleBatches.of(PAIRS, "0|" + parts[1]).vector(1), 0);
      batch.vector(2).addLong("+-~".indexOf(parts[2]));
      batch.vector(3).addLong(Long.parseLong(parts[3]) * 1_000_000);
      batch
          .vector(4)
          .addFrom(SampleBatches.of(PAIRS, parts.length > 4 ? "0|,1," : "0|NULL").vector(1), 0);
    }
    long epoch = sink.ledger().epoch();
    SinkLoad load =
        new SinkLoad(
            ConnectorUnderTest.load(200 + (int) epoch, epoch, staged, BY_KEY, false).commit(),
            epoch,
            staged,
            BY_KEY,
            false,
            null,
            tracking);
    sink.check(load);
    sink.prepare(load);
    return sink.publish(
        load,
        changes.length == 0 ? List.of() : List.of(ConnectorUnderTest.stage(sink, load, 0, batch)),
        "{}");
  }

  /** Times are given as their seconds since 1970. */
  private List<String> dated() {
    return contents("").stream()
        .map(row -> row.replaceAll("1970-01-01[ T]00:00:0(\\d(\\.0*1)?)[.0]*(\\+00:00)?", "$1"))
        .toList();
  }

  @Test
  protected void theLastChangeToAKeyCountsAndASweepDeletesWhatIsNotStaged() {
    SinkLoad.Tracking deletes = tracking(OnDelete.DELETE, false, false, 0);
    apply(deletes, "1 a + 1", "2 b + 1", "3 c + 1", "4 d + 1", "4 NULL - 2");
    assertThat(
        apply(deletes, "1 NULL - 3", "2 NULL - 3", "2 x + 3", "5 e + 4", "9 NULL - 4"),
        is(new RowCounts(1, 1, 1, 0)));
    assertThat(contents(""), contains("2|x", "3|c", "5|e"));
    assertThat(
        apply(tracking(OnDelete.DELETE, false, true, 5), "3 c + 5"), is(new RowCounts(0, 0, 2, 0)));
    assertThat(apply(tracking(OnDelete.DELETE, false, true, 6)), is(new RowCounts(0, 0, 1, 0)));
  }

  @Test
  protected void aSoftDeleteKeepsTheLastValuesUntilTheKeyReturns() {
    commit(BY_KEY, false, "1|a", "2|b", "3|c");
    SinkLoad.Tracking soft = tracking(OnDelete.SOFT, false, false, 0);
    apply(soft, "1 x + 1", "1 NULL - 2", "2 NULL - 2", "3 NULL - 2", "3 y + 3");
    assertThat(dated(), contains("1|x|2", "2|b|2", "3|y|NULL"));
    assertThat(
        apply(tracking(OnDelete.SOFT, false, true, 4), "2 b + 5"), is(new RowCounts(1, 0, 1, 0)));
    assertThat(dated(), contains("1|x|2", "2|b|NULL", "3|y|4"));
  }

  @Test
  protected void aHistoryGetsOneVersionForEachRealChange() {
    SinkLoad.Tracking history = tracking(OnDelete.DELETE, true, false, 0);
    assertThat(
        apply(
            history,
            "1 a + 1",
            "1 a + 2",
            "1 NULL + 3",
            "2 x + 1",
            "2 b + 1",
            "3 c + 1",
            "3 NULL - 2"),
        is(new RowCounts(3, 1, 1, 0)));
    assertThat(
        apply(history, "1 NULL + 4", "2 NULL - 4", "2 NULL - 5", "2 b + 6", "3 NULL - 6"),
        is(new RowCounts(1, 0, 1, 0)));
    apply(history, "2 late + 5", "2 later + 6");
    assertThat(
        apply(tracking(OnDelete.DELETE, true, true, 7), "2 later + 7"),
        is(new RowCounts(0, 0, 1, 0)));
    assertThat(
        dated().stream()
            .map(row -> row.replaceFirst("true$", "1").replaceFirst("false$", "0"))
            .toList(),
        contains(
            "1|NULL|3|7|0",
            "1|a|1|3|0",
            "2|b|1|4|0",
            "2|b|6|6.000001|0",
            "2|later|6.000001|NULL|1",
            "3|c|1|2|0"));
  }

  @Test
  protected void aValueThatALogLeftOutIsTheOneBeforeIt() {
    SinkLoad.Tracking deletes = tracking(OnDelete.DELETE, false, false, 0);
    apply(deletes, "1 old + 1", "2 old + 1");
    apply(
        deletes,
        "1 looked + 2 kept",
        "2 new + 2",
        "2 NULL ~ 3 kept",
        "3 looked + 3 kept",
        "4 NULL ~ 3 kept");
    assertThat(contents(""), contains("1|old", "2|new", "3|looked"));
  }

  @Test
  protected void checksumsOfItsOwnTellEveryChangeApart() {
    commit(BY_KEY, false, "1|a", "2|NULL", "3|-", "259|b");
    try (Source source = specs.source("")) {
      assumeTrue(source.checksums().isPresent());
      RowChecksums sums = source.checksums().orElseThrow();
      Schema key = Schema.of(PAIRS.get(0));
      Map<Integer, RowChecksums.Sum> before = sums.of(PAIRS, key, "", null);
      commit(BY_KEY, false, "2|-", "3|b", "259|-");
      Map<Integer, RowChecksums.Sum> after = sums.of(PAIRS, key, "", null);
      assertThat(
          Stream.of(1, 2, 3)
              .map(bucket -> Objects.equals(before.get(bucket), after.get(bucket)))
              .toList(),
          contains(true, false, false));
      assertThat(
          sums.of(PAIRS, key, sums.narrow(key, "", Set.of(3)), null), is(Map.of(3, after.get(3))));
    }
  }

  @Test
  protected void aTableThatIsNoHistoryIsNotMadeOne() {
    commit(BY_KEY, false, "1|a");
    assertThat(
        assertThrows(
                TidemarkException.class,
                () -> apply(tracking(OnDelete.DELETE, true, false, 0), "1 b + 1"))
            .getMessage(),
        containsString("is not a history"));
  }
}
