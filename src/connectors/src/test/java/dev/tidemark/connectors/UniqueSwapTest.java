package dev.tidemark.connectors;

import static dev.tidemark.connectors.TestTable.columns;
import static dev.tidemark.connectors.TestTable.refusal;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.tidemark.connectors.TestTable.Engine;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.PrintedFix;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows of a merge may take over each other's unique values. */
@Tag("postgres")
@Tag("mysql")
class UniqueSwapTest {
  private static final Schema SEATS = columns("bigint", "int");
  private static final String CHILDREN =
      "CREATE TABLE child (id bigint, FOREIGN KEY (id) REFERENCES t (c0) ON DELETE CASCADE)";

  @TempDir Path folder;

  private TestTable seated(Engine engine, String definition) {
    TestTable t = TestTable.in(engine, folder);
    t.sql().execute("CREATE TABLE t (c0 bigint PRIMARY KEY, note varchar(9), " + definition + ")");
    t.merge(SEATS, "1|1", "2|2", "3|3");
    t.sql().execute("UPDATE t SET note = CONCAT('n', c0)");
    return t;
  }

  private static void addChildren(TestTable t) {
    t.sql().execute(CHILDREN, "INSERT INTO child VALUES (1), (2), (3)");
  }

  @ParameterizedTest
  @EnumSource
  void swapsCyclesAndChainsKeepChildrenAndTheTargetsOwnColumns(Engine engine) {
    TestTable t = seated(engine, "c1 int NOT NULL UNIQUE CHECK (c1 > 0)");
    if (engine != Engine.DUCKDB) {
      addChildren(t);
    }
    assertThat(t.merge(SEATS, "1|2", "2|1", "3|3"), is(new RowCounts(0, 2, 0, 0)));
    assertThat(t.merge(SEATS, "1|1", "2|3", "3|2"), is(new RowCounts(0, 3, 0, 0)));
    assertThat(t.merge(SEATS, "1|2", "2|4", "3|3", "4|1"), is(new RowCounts(1, 3, 0, 0)));
    assertThat(
        t.follow(SEATS, OnDelete.DELETE, false, "+1|4", "+2|2", "+3|1", "-4|NULL", "+5|3"),
        is(new RowCounts(1, 3, 1, 0)));

    assertThat(t.rows("c0, c1, note"), contains("1|4|n1", "2|2|n2", "3|1|n3", "5|3|NULL"));
    if (engine != Engine.DUCKDB) {
      assertThat(t.sql().rows("SELECT id FROM child ORDER BY id"), contains("1", "2", "3"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void thousandsOfRowsCanReverseTheirOrder(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    t.sql().execute("CREATE TABLE t (c0 bigint PRIMARY KEY, c1 varchar(6) NOT NULL UNIQUE, n int)");
    Schema names = columns("bigint", "varchar");
    t.merge(names, IntStream.range(0, 3000).mapToObj(i -> i + "|" + i).toArray(String[]::new));
    t.sql().execute("UPDATE t SET n = c0");
    String[] reversed =
        IntStream.range(0, 3000).mapToObj(i -> i + "|" + (2999 - i)).toArray(String[]::new);

    assertThat(t.merge(names, reversed), is(new RowCounts(0, 3000, 0, 0)));
    assertThat(t.rows("n, c1"), is(Stream.of(reversed).sorted().toList()));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "SQLITE"})
  void aColumnWithNoSpareValueIsSwappedByReinsertingItsRows(Engine engine) {
    TestTable t = seated(engine, "c1 int NOT NULL UNIQUE CHECK (c1 BETWEEN 1 AND 3)");
    t.sql()
        .execute(
            engine == Engine.POSTGRES ? CHILDREN.replace(" ON DELETE CASCADE", "") : CHILDREN,
            "INSERT INTO child VALUES (1)");

    assertThat(t.merge(SEATS, "1|2", "2|1"), is(new RowCounts(0, 2, 0, 0)));
    assertThat(t.rows("c0, c1, note"), contains("1|2|n1", "2|1|n2", "3|3|n3"));
    assertThat(t.sql().rows("SELECT id FROM child"), contains("1"));
  }

  @Test
  void whereAReinsertWouldCascadeTheFixDefersTheConstraint() {
    TestTable t = seated(Engine.POSTGRES, "c1 int NOT NULL UNIQUE CHECK (c1 BETWEEN 1 AND 3)");
    addChildren(t);

    String error = refusal(() -> t.merge(SEATS, "1|2", "2|1"));
    t.sql().execute(PrintedFix.of(error, "TM211").statements());
    t.merge(SEATS, "1|2", "2|1");

    assertThat(t.rows("c0, c1"), contains("1|2", "2|1", "3|3"));
    assertThat(t.sql().rows("SELECT count(*) FROM child"), contains("3"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "varchar|text CHECK (c1 LIKE '%@%')|(lower(c1))|a@x|B@x",
        "int|int CHECK (c1 BETWEEN 1 AND 9)|(c1)|1|9",
        "date|date|(flight, c1)|2024-01-01|2024-01-02",
        "boolean|boolean|(flight) WHERE c1|false|true",
        "uuid|uuid|(c1)|00000000-0000-0000-0000-000000000001|00000000-0000-0000-0000-000000000002",
        "int|int, g int GENERATED ALWAYS AS (c1 * 2) STORED|(g)|1|2"
      })
  void anyUniqueIndexCanBeSwappedThrough(
      String type, String column, String index, String a, String b) {
    TestTable t = TestTable.in(Engine.POSTGRES, folder);
    t.sql()
        .execute(
            "CREATE TABLE t (c0 bigint PRIMARY KEY, flight int DEFAULT 7, c1 " + column + ")",
            "ALTER TABLE t ALTER c1 SET NOT NULL",
            "CREATE UNIQUE INDEX ON t " + index,
            CHILDREN);
    t.merge(columns("bigint", type), "1|" + a, "2|" + b);
    t.sql().execute("INSERT INTO child VALUES (1), (2)");

    assertThat(t.merge(columns("bigint", type), "1|" + b, "2|" + a), is(new RowCounts(0, 2, 0, 0)));
    assertThat(t.rows("c0, c1::text"), contains("1|" + b, "2|" + a));
    assertThat(t.sql().rows("SELECT count(*) FROM child"), contains("2"));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void rowsThatReferToASwappedValueFollowIt(Engine engine) {
    TestTable t = seated(engine, "c1 int UNIQUE");
    t.sql()
        .execute(
            "CREATE TABLE child (id int, c int, FOREIGN KEY (c) REFERENCES t (c1) ON UPDATE"
                + " CASCADE)",
            "INSERT INTO child VALUES (1, 1), (2, 2)");
    t.merge(SEATS, "1|2", "2|1");
    assertThat(t.sql().rows("SELECT * FROM child ORDER BY id"), contains("1|2", "2|1"));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "SQLITE"})
  void aSoftDeleteFreesAValueOfAnIndexOnLiveRows(Engine engine) {
    TestTable t = seated(engine, "c1 int NOT NULL, _deleted_at timestamptz");
    t.sql().execute("CREATE UNIQUE INDEX live ON t (c1) WHERE _deleted_at IS NULL");

    assertThat(
        t.follow(SEATS, OnDelete.SOFT, false, "-1|NULL", "+2|3", "+3|2", "+4|1"),
        is(new RowCounts(1, 2, 1, 0)));
    assertThat(
        t.rows("c0, c1, CASE WHEN _deleted_at IS NULL THEN 'live' ELSE 'gone' END"),
        contains("1|1|gone", "2|3|live", "3|2|live", "4|1|live"));
  }

  @Test
  void aParkedValueDoesNotOutrankTheNewRow() {
    TestTable t = seated(Engine.POSTGRES, "c1 int NOT NULL UNIQUE");
    t.publish(
        SEATS,
        new SinkLoad.Merge(List.of("c0"), List.of("c1"), false, true),
        false,
        null,
        "1|2",
        "2|4",
        "3|0");
    assertThat(t.rows("c0, c1"), contains("1|2", "2|4", "3|3"));
  }

  @Test
  void aConflictClauseOfSqliteDoesNotDeleteTheOtherRow() {
    TestTable t = seated(Engine.SQLITE, "c1 int UNIQUE ON CONFLICT REPLACE");
    t.merge(SEATS, "1|2", "2|1");
    assertThat(refusal(() -> t.merge(SEATS, "4|3")), containsString("UNIQUE"));
    assertThat(t.rows("c0, c1, note"), contains("1|2|n1", "2|1|n2", "3|3|n3"));
  }

  @ParameterizedTest
  @EnumSource
  void aRealConflictChangesNothingAndItsFixWorks(Engine engine) {
    TestTable t = seated(engine, "c1 int NOT NULL UNIQUE");

    assertThat(
        refusal(() -> t.merge(SEATS, "1|3", "2|1")),
        containsString("delete it from the target too"));
    assertThat(t.rows("c0, c1"), contains("1|1", "2|2", "3|3"));

    t.sql().execute("DELETE FROM t WHERE c0 = 3");
    t.merge(SEATS, "1|3", "2|1");
    assertThat(t.rows("c0, c1"), contains("1|3", "2|1"));
  }
}
