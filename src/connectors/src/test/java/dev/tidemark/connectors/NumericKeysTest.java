package dev.tidemark.connectors;

import static dev.tidemark.connectors.TestTable.columns;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.connectors.TestTable.Engine;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys that are the same number are the same row, however they are written. */
@Tag("mysql")
class NumericKeysTest {
  private static final Schema NUMBERED = columns("bignum", "varchar");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void aRowTakesTheLatestSpellingOfItsKey(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    assertThat(
        t.merge(NUMBERED, "1|x", "1.0|a", "10|b", "1.05|c", "-1.50|d", "0.0|e", "100|f"),
        is(new RowCounts(6, 0, 0, 1)));
    assertThat(
        t.merge(NUMBERED, "1.00|A", "10.0|B", "-1.5|D", "0|E", "1.005|g", "1.5|h"),
        is(new RowCounts(2, 4, 0, 0)));
    t.follow(NUMBERED, OnDelete.DELETE, false, "-1.050|NULL", "-100|NULL", "+100.0|F");

    assertThat(
        t.rows("c0, c1"),
        contains("-1.5|D", "0|E", "1.005|g", "1.00|A", "1.5|h", "10.0|B", "100.0|F"));
  }

  @ParameterizedTest
  @EnumSource
  void aKeyOfSeveralColumnsAndAHistoryAgree(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    Schema three = columns("bignum", "int", "varchar");
    SinkLoad.Merge both = new SinkLoad.Merge(List.of("c0", "c1"), List.of(), false, false);
    t.publish(three, both, false, null, "1.0|1|a", "1.0|2|b", "2|1|c");
    t.publish(three, both, false, null, "1.00|1|A", "2.0|2|d");
    assertThat(t.rows("c0, c1, c2"), contains("1.00|1|A", "1.0|2|b", "2.0|2|d", "2|1|c"));

    t.sql().execute("DROP TABLE t");
    t.follow(NUMBERED, OnDelete.DELETE, true, "+1.0|a");
    t.follow(NUMBERED, OnDelete.DELETE, true, "+1.00|b", "+1|c");
    assertThat(
        t.rows("c1, CASE WHEN valid_to IS NULL THEN 'now' ELSE 'past' END"),
        contains("a|past", "b|past", "c|now"));
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "SQLITE", "DUCKDB", "H2"})
  void aKeyThatAnEarlierVersionDoubledBecomesOneRowWhenItIsNextLoaded(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    t.merge(NUMBERED, "1.0|old", "2.0|old", "3|other");
    t.sql().execute("INSERT INTO t VALUES ('1.00', 'newer'), ('2.00', 'newer')");

    assertThat(t.merge(NUMBERED, "1.00|a", "2|b"), is(new RowCounts(0, 2, 2, 0)));
    assertThat(t.rows("c0, c1"), contains("1.00|a", "2|b", "3|other"));
  }

  @ParameterizedTest
  @CsvSource({
    "SQLITE, text, 1.00",
    "POSTGRES, text, 1.00",
    "DUCKDB, 'decimal(9,3) PRIMARY KEY', 1.000"
  })
  void aTableOfTheUsersOwnAgrees(Engine engine, String type, String stored) {
    TestTable t = TestTable.in(engine, folder);
    t.sql().execute("CREATE TABLE t (c0 " + type + ", c1 text)");
    t.merge(NUMBERED, "1|x", "1.0|a");
    t.merge(NUMBERED, "1.00|b");
    assertThat(t.rows("c0, c1"), contains(stored + "|b"));
  }

  @Test
  void aDecimalKeyThatGainsDigitsStaysOneRowInSqlite() {
    TestTable t = TestTable.in(Engine.SQLITE, folder);
    t.merge(columns("decimal(20,2)", "varchar"), "1.5|a");
    t.merge(columns("decimal(22,4)", "varchar"), "1.5|b");
    assertThat(t.rows("c0, c1"), contains("1.5000|b"));
  }

  @ParameterizedTest
  @EnumSource
  void zeroIsOneKeyWhateverItsSign(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    t.merge(columns("double", "varchar"), "0.0|a");
    t.merge(columns("double", "varchar"), "-0.0|b");
    assertThat(t.rows("c1"), contains("b"));
  }
}
