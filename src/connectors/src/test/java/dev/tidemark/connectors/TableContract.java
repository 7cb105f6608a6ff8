package dev.tidemark.connectors;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.connector.AuditColumns;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.RowChecksums;
import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Schema;
import dev.tidemark.testing.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a database owes beyond what every connector does. */
abstract class TableContract extends ConnectorContract {
  private static final SinkLoad.Merge BY_KEY =
      new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

  final List<Problem> warnings = new ArrayList<>();

  /** The database, as another program sees it. */
  abstract Sql sql();

  @Test
  void aMergeCountsOnlyRealChangesAndTheLastRowOfAKeyWins() {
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
  void aMergeCanKeepARowThatOutranksTheNewOne() {
    SinkLoad.Merge ranked = new SinkLoad.Merge(List.of("c0"), List.of("c1"), false, true);
    commit(ranked, false, "1|m", "2|m", "3|m", "4|NULL");

    commit(ranked, false, "1|a", "2|z", "3|NULL", "4|a");

    assertThat(contents(""), contains("1|m", "2|z", "3|m", "4|a"));
  }

  @Test
  void theKeyOfAMergeMayBeAllItsColumns() {
    SinkLoad.Merge both = new SinkLoad.Merge(List.of("c0", "c1"), List.of(), false, false);
    commit(both, false, "40|5", "4|05");

    assertThat(commit(both, false, "40|5", "40|05"), is(new RowCounts(1, 0, 0, 0)));
  }

  @Test
  void aRefusedRowLeavesTheTableAsItWasEvenIfItWasToBeEmptied() {
    sql()
        .execute(
            "CREATE TABLE t (c0 integer PRIMARY KEY, c1 text NOT NULL, extra integer DEFAULT 7)");
    commit(null, false, "1|a");

    assertThat(
        assertThrows(TidemarkException.class, () -> commit(null, true, "2|b", "3|NULL"))
            .problem()
            .code(),
        is(ErrorCode.WRITE_FAILED));

    assertThat(contents(""), contains("1|a|7"));
  }

  @Test
  void aValueThatTheTargetWouldChangeIsRefused() {
    sql().execute("CREATE TABLE t (c0 bigint, c1 integer)");
    commit(null, false, "1|7");

    assertThat(
        assertThrows(TidemarkException.class, () -> commit(null, false, "2|007")).getMessage(),
        allOf(containsString("'c1'"), containsString("'007'")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP TABLE t", "DELETE FROM t"})
  void aTableThatWasDroppedOrEmptiedHasNoLastCommit(String statement) {
    commit(null, false, "1|a");
    sink.close();

    sql().execute(statement);

    assertThat(sink.ledger().lastCommit(), is(nullValue()));
  }

  @Test
  void aLedgerOfALaterFormatIsRefused() {
    commit(null, false, "1|a");
    sink.close();
    sql().execute("UPDATE tidemark_commits SET format = 2");

    assertThat(
        assertThrows(TidemarkException.class, sink::ledger).getMessage(),
        containsString("upgrade Tidemark"));
  }

  private RowCounts commitTo(
      Sink target, List<String> types, SinkLoad.Merge merge, String... rows) {
    return commitTo(target, Samples.schema(types), merge, rows);
  }

  RowCounts commitTo(Sink target, Schema schema, SinkLoad.Merge merge, String... rows) {
    try (target) {
      long epoch = target.ledger().epoch();
      SinkLoad load = Specs.load(100 + (int) epoch, epoch, schema, merge, false);
      warnings.addAll(target.check(load));
      return target.publish(
          load, List.of(Specs.stage(target, load, 0, Samples.of(schema, rows))), "{}");
    }
  }

  @Test
  void textKeysAndValuesThatDifferOnlyInCaseOrSpacesAreDifferent() {
    List<String> texts = List.of("varchar", "varchar");
    commitTo(sink, texts, BY_KEY, "a|x", "A|x", "a |x");
    assertThat(
        commitTo(sink, texts, BY_KEY, "a|X", "A|x ", "a |x", "á|x"), is(new RowCounts(1, 2, 0, 0)));
    assertThat(contents(""), contains("A|x ", "a |x", "a|X", "á|x"));
  }

  @Test
  void aNewColumnIsRefusedUnlessThePolicyIsAdditive() {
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
  void evolveWidensATypeAndNeverNarrowsIt() {
    List<String> narrow = List.of("bigint", "smallint", "decimal(5,2)");
    List<String> wide = List.of("bigint", "bigint", "decimal(9,1)");
    String evolve = ", schema_policy: 'evolve'";
    commitTo(sink, narrow, BY_KEY, "1|1|0.25");
    commitTo(specs.sink(evolve), wide, BY_KEY, "2|5000000000|12345678.5");
    int widened = warnings.size();
    commitTo(specs.sink(evolve), narrow, BY_KEY, "3|3|0.75");

    assertThat(sql().rows("SELECT c1 FROM t WHERE c2 = 0.25"), contains("1"));
    assertThat(
        sql().rows("SELECT c1 FROM t WHERE c2 = 12345678.5 OR c2 = 0.75 ORDER BY c0"),
        contains("5000000000", "3"));
    assertThat(warnings, hasSize(widened));
  }

  @Test
  void auditColumnsAreAddedUnaskedAndMakeNoRowAChangedOne() {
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
    Schema staged = ChangeKind.of(PAIRS);
    Batch batch = new Batch(staged);
    for (String change : changes) {
      String[] parts = change.split(" ", -1);
      batch.vector(0).addLong(Long.parseLong(parts[0]));
      batch.vector(1).addFrom(Samples.of(PAIRS, "0|" + parts[1]).vector(1), 0);
      batch.vector(2).addLong("+-~".indexOf(parts[2]));
      batch.vector(3).addLong(Long.parseLong(parts[3]) * 1_000_000);
      batch
          .vector(4)
          .addFrom(Samples.of(PAIRS, parts.length > 4 ? "0|,1," : "0|NULL").vector(1), 0);
    }
    long epoch = sink.ledger().epoch();
    SinkLoad load =
        new SinkLoad(
            Specs.load(200 + (int) epoch, epoch, staged, BY_KEY, false).commit(),
            epoch,
            staged,
            BY_KEY,
            false,
            null,
            tracking);
    sink.check(load);
    sink.prepare(load);
    return sink.publish(
        load, changes.length == 0 ? List.of() : List.of(Specs.stage(sink, load, 0, batch)), "{}");
  }

  /** Times are given as their seconds since 1970. */
  private List<String> dated() {
    return contents("").stream()
        .map(row -> row.replaceAll("1970-01-01[ T]00:00:0(\\d(\\.0*1)?)[.0]*(\\+00:00)?", "$1"))
        .toList();
  }

  @Test
  void theLastChangeToAKeyCountsAndASweepDeletesWhatIsNotStaged() {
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
  void aSoftDeleteKeepsTheLastValuesUntilTheKeyReturns() {
    commit(BY_KEY, false, "1|a", "2|b", "3|c");
    SinkLoad.Tracking soft = tracking(OnDelete.SOFT, false, false, 0);
    apply(soft, "1 x + 1", "1 NULL - 2", "2 NULL - 2", "3 NULL - 2", "3 y + 3");
    assertThat(dated(), contains("1|x|2", "2|b|2", "3|y|NULL"));
    assertThat(
        apply(tracking(OnDelete.SOFT, false, true, 4), "2 b + 5"), is(new RowCounts(1, 0, 1, 0)));
    assertThat(dated(), contains("1|x|2", "2|b|NULL", "3|y|4"));
  }

  @Test
  void aHistoryGetsOneVersionForEachRealChange() {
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
  void aValueThatALogLeftOutIsTheOneBeforeIt() {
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
  void checksumsOfItsOwnTellEveryChangeApart() {
    commit(BY_KEY, false, "1|a", "2|NULL", "3|-", "259|b");
    try (Source source = specs.source("")) {
      assumeTrue(source.checksums().isPresent());
      RowChecksums sums = source.checksums().orElseThrow();
      Schema key = Schema.of(PAIRS.get(0));
      Map<Integer, RowChecksums.Sum> before = sums.of(PAIRS, key, "", null);
      commit(BY_KEY, false, "2|-", "3|b", "259|-");
      Map<Integer, RowChecksums.Sum> after = sums.of(PAIRS, key, "", null);
      assertThat(
          Stream.of(1, 2, 3).map(bucket -> before.get(bucket).equals(after.get(bucket))).toList(),
          contains(true, false, false));
      assertThat(
          sums.of(PAIRS, key, sums.narrow(key, "", Set.of(3)), null), is(Map.of(3, after.get(3))));
    }
  }

  @Test
  void aTableThatIsNoHistoryIsNotMadeOne() {
    commit(BY_KEY, false, "1|a");
    assertThat(
        assertThrows(
                TidemarkException.class,
                () -> apply(tracking(OnDelete.DELETE, true, false, 0), "1 b + 1"))
            .getMessage(),
        containsString("is not a history"));
  }
}
