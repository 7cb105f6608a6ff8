package dev.tidemark.connectors;

import static dev.tidemark.connectors.TestTable.columns;
import static dev.tidemark.connectors.TestTable.refusal;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.connectors.TestTable.Engine;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.PrintedFix;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A target computes its generated columns, and takes the source's identity values. */
@Tag("postgres")
@Tag("mysql")
class GeneratedColumnsTest {
  private static final Schema THREE = columns("bigint", "int", "int");

  @TempDir Path folder;

  private TestTable doubling(Engine engine, String more) {
    TestTable t = TestTable.in(engine, folder);
    String storage = engine == Engine.DUCKDB || engine == Engine.H2 ? "" : " STORED";
    t.sql()
        .execute(
            "CREATE TABLE t (c0 bigint, c1 int DEFAULT 0, c2 int GENERATED ALWAYS AS (c1 * 2)"
                + storage
                + more
                + ")");
    return t;
  }

  @ParameterizedTest
  @EnumSource
  void everyStrategyLeavesAGeneratedColumnToTheTarget(Engine engine) {
    TestTable t = doubling(engine, "");
    t.append(THREE, "9|9|18");
    t.publish(THREE, null, true, null, "1|1|2", "2|2|4");
    assertThat(t.merge(THREE, "1|1|99", "2|3|6", "3|4|NULL"), is(new RowCounts(1, 1, 0, 0)));
    t.follow(THREE, OnDelete.SOFT, false, "-1|NULL|NULL");
    assertThat(t.follow(THREE, OnDelete.SOFT, false, "+1|5|10"), is(new RowCounts(1, 0, 0, 0)));
    assertThat(t.rows("c0, c1, c2"), contains("1|5|10", "2|3|6", "3|4|8"));
  }

  @ParameterizedTest
  @EnumSource
  void soDoesAHistory(Engine engine) {
    String time =
        engine == Engine.MYSQL
            ? "timestamp(6) NULL"
            : engine == Engine.SQLITE ? "timestamptz" : "timestamp with time zone";
    TestTable t =
        doubling(
            engine,
            ", valid_from T, valid_to T, is_current boolean".replace("T", time)
                + (engine == Engine.POSTGRES
                    ? " GENERATED ALWAYS AS (valid_to IS NULL) STORED"
                    : ""));
    t.follow(THREE, OnDelete.DELETE, true, "+1|1|2", "+1|2|4");
    assertThat(
        t.follow(THREE, OnDelete.DELETE, true, "+1|2|4", "+1|3|6"), is(new RowCounts(0, 1, 0, 0)));
    assertThat(
        t.rows("c1, c2, CASE WHEN is_current THEN 'now' ELSE 'past' END"),
        contains("1|2|past", "2|4|past", "3|6|now"));
  }

  private TestTable numbered(Engine engine) {
    TestTable t = TestTable.in(engine, folder);
    t.sql()
        .execute(
            "CREATE TABLE t (c0 bigint PRIMARY KEY, c1 int, c2 int GENERATED ALWAYS AS IDENTITY,"
                + " note varchar(9))");
    t.merge(THREE, "1|1|70", "2|2|80");
    t.sql().execute("UPDATE t SET note = 'mine'");
    return t;
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "H2"})
  void anIdentityColumnBesideTheKeyMerges(Engine engine) {
    TestTable t = numbered(engine);
    assertThat(t.merge(THREE, "1|5|70", "2|2|80", "3|3|90"), is(new RowCounts(1, 1, 0, 0)));
    t.follow(THREE, OnDelete.SOFT, false, "-2|NULL|NULL");
    t.follow(THREE, OnDelete.SOFT, false, "+2|6|80");
    assertThat(t.rows("c0, c1, c2, note"), contains("1|5|70|mine", "2|6|80|mine", "3|3|90|NULL"));
  }

  @Test
  void aRowWhoseIdentityChangesGetsTheNewOne() {
    TestTable t = numbered(Engine.POSTGRES);
    assertThat(t.merge(THREE, "1|1|71", "2|2|80"), is(new RowCounts(0, 1, 0, 0)));
    assertThat(t.rows("c0, c1, c2, note"), contains("1|1|71|mine", "2|2|80|mine"));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "H2"})
  void whereThatWouldCascadeTheFixWorks(Engine engine) {
    TestTable t = numbered(engine);
    t.sql()
        .execute(
            "CREATE TABLE child (id bigint REFERENCES t (c0) ON DELETE CASCADE)",
            "INSERT INTO child VALUES (1)");

    t.sql().execute(PrintedFix.of(refusal(() -> t.merge(THREE, "1|1|71")), "TM211").statements());
    t.merge(THREE, "1|1|71");

    assertThat(t.rows("c0, c2"), contains("1|71", "2|80"));
    assertThat(t.sql().rows("SELECT id FROM child"), contains("1"));
  }
}
