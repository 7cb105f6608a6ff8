package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Row-wise SQL gives what DuckDB gives, whichever of its columns go around the engine. */
class BypassTest extends ProjectFixture {
  private static final List<String> QUERIES =
      List.of(
          "SELECT * FROM SOURCE WHERE id % 3 = 0",
          "SELECT * FROM SOURCE WHERE false",
          "SELECT *, b * 2 AS twice FROM SOURCE",
          "SELECT 1 AS one, * EXCLUDE (B) REPLACE (upper(c) AS c), a + 1 FROM SOURCE s WHERE s.A >"
              + " 5",
          "SELECT * RENAME (b AS z) FROM SOURCE WHERE a > 5",
          "SELECT b AS a, a AS b, a + 1 AS c, a AS x, x * 2 AS y FROM SOURCE WHERE a > 5",
          "SELECT *, #3 + 1 AS third FROM SOURCE",
          "SELECT *, struct_pack(*COLUMNS(*))::varchar AS everything FROM SOURCE",
          "SELECT *, s::varchar AS whole FROM SOURCE s",
          "SELECT * FROM SOURCE WHERE COLUMNS('^[ab]$') > 5",
          "SELECT * FROM SOURCE s(id, b, a) WHERE a > 5",
          "SELECT *, [x + b FOR x IN l] AS more, \"odd \"\"one\" || 'x' AS odder FROM SOURCE WHERE"
              + " id > 17000",
          "SELECT id, a FROM (SELECT *, b AS a FROM SOURCE) WHERE id > 5");

  @Test
  void everyQueryGivesTheEnginesAnswer() {
    Sql db = Sql.duckdb(folder.resolve("source.db"));
    db.execute(
        "CREATE TABLE t AS SELECT i AS id, i % 11 AS a, nullif(i % 13, 0) AS b, 'v' || i AS c, [i,"
            + " NULL] AS l, 'o' AS \"odd \"\"one\" FROM range(20000) r(i)");
    write(
        "connections.yml",
        "src: {connector: duckdb, path: source.db}\nlake: {connector: localfiles, root: lake}");
    for (int i = 0; i < QUERIES.size(); i++) {
      write(
          "pipelines/q" + i + ".sql",
          "INSERT INTO {{ sink('lake', 'q"
              + i
              + "') }} "
              + QUERIES.get(i).replace("SOURCE", "{{ source('src', 't') }}"));
    }

    run();

    for (int i = 0; i < QUERIES.size(); i++) {
      String digest = "SELECT count(*), sum(hash(r::varchar)) FROM ";
      List<String> found = parquet("lake/q" + i, digest + "files r");
      assertThat(
          QUERIES.get(i),
          found.isEmpty() ? List.of("0|NULL") : found,
          is(db.rows(digest + "(" + QUERIES.get(i).replace("SOURCE", "t") + ") r")));
    }
  }
}
