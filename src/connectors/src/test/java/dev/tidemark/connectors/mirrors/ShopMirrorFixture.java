package dev.tidemark.connectors.mirrors;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A mirror named shop, from one PostgreSQL database to another. */
abstract class ShopMirrorFixture extends ProjectFixture {
  final PostgresDb app = PostgresServer.shared().newDatabase();
  final PostgresDb mart = PostgresServer.shared().newDatabase();
  final Sql source = app.sql();
  final Sql target = mart.sql();

  @BeforeEach
  void connect() {
    write(
        "connections.yml",
        "app: {"
            + app.settings()
            + ", retry: {max_attempts: 1}}\nmart: {"
            + mart.settings()
            + "}\nlake: {connector: localfiles, root: lake}\n");
  }

  @AfterEach
  void dropSlots() {
    app.dropSlots();
  }

  /** These settings start on line 4 of the file. */
  void mirror(String... lines) {
    write("mirrors.yml", "shop:\n  from: app\n  to: mart\n  " + String.join("\n  ", lines) + "\n");
  }

  void createTables(String... names) {
    for (String name : names) {
      source.execute(
          "CREATE TABLE " + name + " (id int PRIMARY KEY, v text)",
          "INSERT INTO " + name + " VALUES (1, 'a')");
    }
  }

  void assertCopied(String... tables) {
    for (String table : tables) {
      assertThat(
          table,
          target.rows("TABLE " + table + " ORDER BY 1"),
          is(source.rows("TABLE " + table + " ORDER BY 1")));
    }
  }

  /**
   * From now on the project connects as a role that may read only these tables. Returns the role.
   */
  String connectAsReaderOf(String tables) {
    String role = app.name() + "_reader";
    source.execute(
        "CREATE ROLE " + role + " LOGIN REPLICATION PASSWORD '" + PostgresServer.PASSWORD + "'",
        "GRANT SELECT ON " + tables + " TO " + role);
    edit(
        "connections.yml",
        app.settings(),
        app.settings().replace("user: postgres", "user: " + role));
    return role;
  }
}
