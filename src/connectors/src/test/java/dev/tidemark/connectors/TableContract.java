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

import dev.tidemark.core.connector.Audit;
import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Schema;
import dev.tidemark.testing.Sql;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a database owes beyond what every connector does. */
abstract class TableContract extends ConnectorContract {
  private static final Load.Merge BY_KEY = new Load.Merge(List.of("c0"), List.of(), false, false);

  final List<Problem> warnings = new ArrayList<>();

  /** The database, as another program sees it. */
  abstract Sql sql();

  @Test
  void aMergeCountsOnlyRealChangesAndTheLastRowOfAKeyWins() {
    assertThat(commit(BY_KEY, false, "1|x", "1|a", "2|b", "3|NULL"), is(new Counts(3, 0, 0, 1)));

    assertThat(
        commit(BY_KEY, false, "1|a", "2|NULL", "3|NULL", "4|x", "4|d"), is(new Counts(1, 1, 0, 1)));

    assertThat(contents(""), contains("1|a", "2|NULL", "3|NULL", "4|d"));
    try (Source source = specs.source("")) {
      assertThat(source.describe().primaryKey(), contains("c0"));
    }
  }

  @Test
  void aMergeCanKeepARowThatOutranksTheNewOne() {
    Load.Merge ranked = new Load.Merge(List.of("c0"), List.of("c1"), false, true);
    commit(ranked, false, "1|m", "2|m", "3|m", "4|NULL");

    commit(ranked, false, "1|a", "2|z", "3|NULL", "4|a");

    assertThat(contents(""), contains("1|m", "2|z", "3|m", "4|a"));
  }

  @Test
  void theKeyOfAMergeMayBeAllItsColumns() {
    Load.Merge both = new Load.Merge(List.of("c0", "c1"), List.of(), false, false);
    commit(both, false, "40|5", "4|05");

    assertThat(commit(both, false, "40|5", "40|05"), is(new Counts(1, 0, 0, 0)));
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
        is(Code.WRITE_FAILED));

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

  private Counts commitTo(Sink target, List<String> types, Load.Merge merge, String... rows) {
    return commitTo(target, Samples.schema(types), merge, rows);
  }

  Counts commitTo(Sink target, Schema schema, Load.Merge merge, String... rows) {
    try (target) {
      long epoch = target.ledger().epoch();
      Load load = Specs.load(100 + (int) epoch, epoch, schema, merge, false);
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
        commitTo(sink, texts, BY_KEY, "a|X", "A|x ", "a |x", "á|x"), is(new Counts(1, 2, 0, 0)));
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
        is(new Counts(0, 1, 0, 0)));
    assertThat(contents(""), contains("1|a|NULL", "2|b|2024-01-01"));
    assertThat(warnings.stream().map(Problem::code).toList(), contains(Code.COLUMNS_CHANGED));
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
    Schema audited = PAIRS.plus(Audit.RUN_ID);
    commit(BY_KEY, false, "1|a", "2|b");
    sink.close();
    assertThat(
        commitTo(specs.sink(", audit: true"), audited, BY_KEY, "1|a|second", "2|c|second"),
        is(new Counts(0, 1, 0, 0)));
    assertThat(contents(""), contains("1|a|NULL", "2|c|second"));
    assertThat(warnings, is(empty()));
  }
}
