package dev.tidemark.sql;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnalyserTest {
  private static final EntityKey ENTITY = new EntityKey("c", "t");

  /** In the SQL, T is the source and W its watermark. */
  private static SqlQuery analyse(String sql) {
    String text =
        sql.replaceAll("\\bT\\b", PipelineSpec.relation(ENTITY.relation()))
            .replaceAll("\\bW\\b", PipelineSpec.WATERMARK_CALL + "0()");
    List<EntityKey> watermarks =
        text.contains(PipelineSpec.WATERMARK_CALL) ? List.of(ENTITY) : List.of();
    try (QueryAnalyser analyser =
        new QueryAnalyser(new RunIdentity("r", Instant.parse("2024-01-01T00:00:00Z")))) {
      return analyser
          .analyse(
              new PipelineSpec(
                  "p",
                  "p.sql",
                  text,
                  List.of(ENTITY),
                  List.of(),
                  watermarks,
                  List.of(),
                  List.of(),
                  List.of()))
          .orElseThrow();
    }
  }

  /** A digest is stored, so it must not depend on which parser read the query. */
  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT * FROM T", "from T;\n", "-- all rows\r\nselect\t*\r\nFrom  T\r\n"})
  void aWholeTableIsAnalysedAlikeWithoutDuckDb(String sql) {
    SqlQuery quick = analyse(sql);
    SqlQuery full = analyse("/* The quick parser leaves this to DuckDB. */ " + sql);
    RunIdentity run = new RunIdentity("r", Instant.EPOCH);

    assertThat(SelectAllParser.parse(quick.written()).isPresent(), is(true));
    assertThat(SelectAllParser.parse(full.written()).isPresent(), is(false));
    assertThat(quick.route(), is(full.route()));
    assertThat(quick.digest(List.of(), run), is(full.digest(List.of(), run)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM T x",
        "FROM T LIMIT 1",
        "SELECT *, a FROM T",
        "FROM T, T y",
        "-- a\rSELECT a\nFROM T"
      })
  void anyOtherQueryIsLeftToDuckDb(String sql) {
    assertThat(SelectAllParser.parse(analyse(sql).written()).isPresent(), is(false));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "PLAIN|SELECT a, b AS c FROM T; -- done",
        "PLAIN|SELECT * EXCLUDE (a) FROM T x WHERE x.a > W",
        "PLAIN|FROM T",
        "ROW_WISE|SELECT a + 1, upper(b) FROM T WHERE a < 5",
        "ROW_WISE|WITH x AS (SELECT a FROM T) SELECT * FROM (FROM x)",
        "ROW_WISE|SELECT nullif(a, 1) FROM T",
        "WHOLE|SELECT DISTINCT a FROM T",
        "WHOLE|SELECT a FROM T LIMIT 5",
        "WHOLE|SELECT a FROM T ORDER BY a",
        "WHOLE|SELECT geomean(a) FROM T",
        "WHOLE|SELECT lag(a) OVER () FROM T",
        "WHOLE|SELECT a FROM T WHERE a = (SELECT max(a) FROM T)",
        "WHOLE|SELECT x.a FROM T x, T y",
        "WHOLE|SELECT a, current_timestamp FROM T",
        "WHOLE|SELECT a FROM T USING SAMPLE 5",
        "WHOLE|FROM T UNION FROM T",
        "WHOLE|SELECT a FROM T GROUP BY ALL"
      })
  void theRouteIsTheCheapestThatIsRight(QueryRoute route, String sql) {
    assertThat(analyse(sql).route(), is(route));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a > W|a > 10|a IS NOT NULL",
        "W <= a AND b = 1|a >= 10|a IS NOT NULL",
        "a >= W - 2.5|a > 7|a IS NOT NULL",
        "a > coalesce(W, 0) AND a <= least(coalesce(W, 0) + 500, 505)|a > 10 AND a <= 505|a > 0 AND"
            + " a <= 500"
      })
  void aComparisonBecomesABoundAndNullPassesEveryRow(
      String condition, String atTen, String atFirst) {
    SqlQuery query = analyse("SELECT a FROM T WHERE " + condition);
    SqlWatermarkBounds bounds = query.bounds().get(ENTITY);

    assertThat(
        bounds
            .evaluate(CursorType.INTEGER, CursorType.INTEGER.parse("10"))
            .toSql("a", CursorValue::toString),
        is(atTen));
    assertThat(
        bounds.evaluate(CursorType.INTEGER, null).toSql("a", CursorValue::toString), is(atFirst));
    assertThat(query.sql(), not(containsString("watermark")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a = W|would skip rows",
        "date(a) > W|not a bare column",
        "a > W AND b > W|two columns",
        "a <= W + 5|no floor",
        "a > W OR b|inside an OR",
        "a > W + b|also has a column",
        "a > 'W'|inside quotes"
      })
  void anyOtherUseOfTheWatermarkIsRefusedWithTheReason(String condition, String reason) {
    assertThat(
        assertThrows(TidemarkException.class, () -> analyse("SELECT a FROM T WHERE " + condition))
            .getMessage(),
        allOf(containsString("TM111"), containsString(reason)));
  }

  @ParameterizedTest
  @CsvSource({
    "a < now() - interval 5 minute, true",
    "current_date >= a, true",
    "a <= '2024-01-01T00:00:00Z', true",
    "a <= 5, false",
    "b < now(), false",
    "a > now(), false"
  })
  void aCeilingThatMovesWithTheClockBecomesABoundToo(String condition, boolean isBound) {
    SqlQuery query = analyse("SELECT a FROM T WHERE " + condition + " AND a > W");

    assertThat(
        List.of(query.bounds().get(ENTITY).hasCeiling(), query.route() == QueryRoute.PLAIN),
        everyItem(is(isBound)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x LEFT JOIN T ON true",
        "T RIGHT JOIN x ON true",
        "T FULL JOIN x ON true JOIN y ON true"
      })
  void aBoundOnTheOptionalSideOfAJoinIsRefused(String from) {
    assertThat(
        assertThrows(
                TidemarkException.class, () -> analyse("SELECT a FROM " + from + " WHERE a > W"))
            .getMessage(),
        containsString("outer join"));
  }

  @ParameterizedTest
  @CsvSource({
    "FROM T e LEFT JOIN T b ON true, true",
    "FROM x LEFT JOIN T ON true, true",
    "FROM T WHERE a IN (FROM T), true",
    "FROM T LEFT JOIN x ON true, false",
    "FROM T UNION ALL FROM T, false"
  })
  void aQueryThatWouldMissOldRowsIsKnown(String sql, boolean looksUp) {
    assertThat(analyse(sql).looksUp(ENTITY), is(looksUp));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true|SELECT DISTINCT n FROM T", "true|FROM T EXCEPT SELECT 9",
            "true|SELECT 1 FROM T JOIN x USING (n)", "true|SELECT max(COLUMNS(*)) FROM T",
            "true|SELECT max(x) FROM T t(x)",
        "true|SELECT n FROM T GROUP BY ALL", "true|SELECT n FROM T GROUP BY 1",
            "true|SELECT 1 IN (SELECT n FROM T)", "true|SELECT m + 1 FROM (SELECT n AS m FROM T)",
            "true|FROM T ORDER BY ALL",
        "false|SELECT n, n::double FROM T WHERE n IS NOT NULL ORDER BY a",
            "false|FROM T UNION ALL FROM T",
            "false|SELECT n, count(*) OVER () FROM T JOIN x USING (a)"
      })
  void aColumnThatIsComparedWithoutBeingNamedCountsAsComputedWith(boolean computes, String sql) {
    assertThat(new SqlColumnUse(analyse(sql)).computesWith("n"), is(computes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "SELECT 1; SELECT 2", "DROP TABLE x", "SELECT FROM WHERE"})
  void aFileHoldsExactlyOneQuery(String sql) {
    assertThat(
        assertThrows(TidemarkException.class, () -> analyse(sql)).problem().code(),
        is(ErrorCode.MALFORMED_SQL));
  }
}
