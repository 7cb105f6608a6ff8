package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import org.junit.jupiter.api.Test;

/** What {@code validate --connect} asks for is enough for a run. */
class GrantsTest extends ProjectFixture {
  private final String user = "loader_" + Long.toHexString(System.nanoTime());

  private void project(String settings) {
    write("t.csv", "id,v\n1,a\n");
    write(
        "connections.yml",
        "src: {connector: localfiles}\ndst: {"
            + settings.replaceFirst("user: \\w+", "user: " + user)
            + "}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('dst', 't', strategy: 'merge', keys: ['id'], on_delete: 'delete') }}"
            + " FROM {{ source('src', 't') }}");
  }

  private void assertTheFixIsEnough(Sql administrator, String... grants) {
    String error = tidemark("validate", "--connect").fails(1, grants).err();
    administrator.execute(error.replaceFirst("(?s).*administrator run ", "").strip().split("; "));
    tidemark("validate", "--connect").succeeds();
    run();
    assertThat(administrator.rows("SELECT * FROM t"), contains("1|a"));
  }

  @Test
  void inPostgres() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE USER " + user + " PASSWORD '" + PostgresServer.PASSWORD + "'",
            "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
            "CREATE TABLE t AS SELECT 2::bigint AS id, 'b' AS v",
            "GRANT SELECT, INSERT ON t TO " + user);
    project(db.settings());
    assertTheFixIsEnough(db.sql(), "GRANT CREATE ON SCHEMA", "GRANT UPDATE, DELETE ON TABLE");

    edit("pipelines/t.sql", "'dst', 't'", "'dst', 'fresh.t'");
    tidemark("validate", "--connect").fails(1, "GRANT CREATE ON DATABASE");
  }

  @Test
  void inMariaDb() {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDb db = MariaDbServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE USER " + user + " IDENTIFIED BY '" + PostgresServer.PASSWORD + "'",
            "GRANT SELECT ON " + db.name() + ".* TO " + user);
    project(db.settings());
    assertTheFixIsEnough(
        db.sql(), "GRANT INSERT, UPDATE, DELETE, CREATE, DROP, CREATE TEMPORARY TABLES ON");
  }

  @Test
  void inAFolder() {
    project("connector: localfiles, root: t.csv/lake");
    write("pipelines/t.sql", "INSERT INTO {{ sink('dst', 't') }} FROM {{ source('src', 't') }}");
    tidemark("validate", "--connect").fails(1, "t.csv");
  }
}
