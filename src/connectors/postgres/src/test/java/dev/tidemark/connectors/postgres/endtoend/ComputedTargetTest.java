package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A mirror of a table with an identity and a generated column loads, verifies and repairs. */
@Tag("postgres")
class ComputedTargetTest extends ProjectFixture {
  private static final String TABLE =
      "CREATE TABLE t (code numeric PRIMARY KEY, id int GENERATED ALWAYS AS IDENTITY, n int UNIQUE,"
          + " twice int GENERATED ALWAYS AS (n * 2) STORED)";
  private static final String ALL = "SELECT code, id, n, twice FROM t ORDER BY id";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itStaysEqualToItsSource(boolean inSqlite) {
    PostgresDb app = PostgresServer.shared().newDatabase();
    PostgresDb mart = PostgresServer.shared().newDatabase();
    Sql target = inSqlite ? Sql.sqlite(folder.resolve("t.db")) : mart.sql();
    app.sql().execute(TABLE, "INSERT INTO t (code, n) VALUES (1.0, 1), (2, 2)");
    target.execute(
        inSqlite
            ? TABLE.replace("numeric", "text").replace(" GENERATED ALWAYS AS IDENTITY", "")
            : TABLE);
    write(
        "connections.yml",
        "app: {"
            + app.settings()
            + "}\nmart: {"
            + (inSqlite ? "connector: sqlite, path: t.db" : mart.settings())
            + "}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('mart', 't', strategy: 'merge') }} FROM {{ source('app', 't') }}");
    run();

    app.sql().execute("UPDATE t SET n = -n", "UPDATE t SET code = code * 1.0, n = 3 + n");
    run();
    assertThat(target.rows(ALL), contains("1.00|1|2|4", "2.0|2|1|2"));
    tidemark("verify").succeeds();

    target.execute("UPDATE t SET n = 9 WHERE id = 1", "DELETE FROM t WHERE id = 2");
    tidemark("verify", "--repair").succeeds();
    assertThat(target.rows(ALL), is(app.sql().rows(ALL)));
  }
}
