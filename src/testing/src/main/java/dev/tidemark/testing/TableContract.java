package dev.tidemark.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.MergeContract;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a SQL database owes, as another program sees it through SQL. */
public abstract class TableContract extends MergeContract {

  /** The database, as another program sees it. */
  protected abstract Sql sql();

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

  /** The message of the error that some work must end in. */
  protected static String refusal(Executable work) {
    return String.valueOf(assertThrows(TidemarkException.class, work).getMessage());
  }
}
