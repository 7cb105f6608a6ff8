package dev.tidemark.connectors.mirrors;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PythonLakeEngine;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Mirrors a whole database by its change log, with a project that {@code init} wrote and nobody
 * edited.
 */
abstract class WholeDatabaseSuite extends ProjectFixture {
  /** Each table, with columns whose text is the same in every target. */
  private static final Map<String, String> TABLES =
      Map.of(
          "country", "id, name",
          "city", "id, country_id, name, mood",
          "Address", "id, city_id, \"zipCode\"",
          "store", "id, manager_id",
          "staff", "id, store_id, boss_id, email",
          "visit", "store_id, note",
          "reading", "id, n",
          "invoice", "id, net, gross");

  private static final String[] ROWS = {
    "INSERT INTO country VALUES (1, 'Chile'), (2, 'Peru')",
    "INSERT INTO city (id, country_id, name, mood) VALUES (1, 1, 'Arica', 'calm'), (2, 2, 'Lima',"
        + " 'busy')",
    "INSERT INTO \"Address\" VALUES (1, 1, '1000'), (2, 2, '2000')",
    "INSERT INTO store VALUES (1, NULL)",
    "INSERT INTO staff VALUES (5, 1, NULL, 'e5'), (2, 1, 5, 'e2')",
    "UPDATE store SET manager_id = 5",
    "INSERT INTO visit VALUES (1, 'same'), (1, 'same')",
    "INSERT INTO reading VALUES (1, 1), (150, 2)",
    "INSERT INTO invoice (id, net) VALUES (1, 10)"
  };

  /**
   * New parents with their children, children that move before their parents go, and a unique value
   * that is reused.
   */
  private static final String[] CHANGES = {
    "INSERT INTO country VALUES (3, 'Cuba')",
    "INSERT INTO city (id, country_id, name, mood) VALUES (3, 3, 'Moa', 'calm')",
    "UPDATE \"Address\" SET city_id = 3 WHERE id = 1",
    "DELETE FROM \"Address\" WHERE id = 2",
    "DELETE FROM city WHERE id < 3",
    "DELETE FROM country WHERE id < 3",
    "INSERT INTO country VALUES (4, 'Peru')",
    "INSERT INTO store VALUES (2, NULL)",
    "INSERT INTO staff VALUES (9, 2, NULL, 'e9')",
    "UPDATE store SET manager_id = 9",
    "UPDATE staff SET boss_id = 9 WHERE id = 2",
    "DELETE FROM staff WHERE id = 5",
    "INSERT INTO visit VALUES (2, 'new')",
    "UPDATE reading SET id = 151 WHERE id = 1",
    "UPDATE invoice SET net = 21"
  };

  /** The source, which is empty and reads names in double quotes. */
  abstract Sql source();

  abstract List<String> schema();

  /** Another empty database of the same kind. */
  abstract Sql newSibling();

  /** The Iceberg namespace of the source's tables. */
  abstract String namespace();

  @BeforeEach
  void fillTheSource() {
    source().execute(schema().toArray(String[]::new));
    source().execute(ROWS);
  }

  private static String urlOf(Sql database) {
    return database.url().replace("&allowMultiQueries=true", "");
  }

  private static List<String> rows(Sql database, String table) {
    return database
        .rows("SELECT " + TABLES.getOrDefault(table, "id") + " FROM \"" + table + "\"")
        .stream()
        .sorted()
        .toList();
  }

  private void mirror(String target, Consumer<String> assertCopied) {
    tidemark("init", "--from", urlOf(source()), "--to", target, "--cdc")
        .succeeds()
        .prints("a mirror of 8 tables");
    tidemark("cdc", "setup").succeeds();
    run().warns("TM540", "visit, because it has no primary key");
    TABLES.keySet().forEach(assertCopied);

    source().execute(CHANGES);
    source().execute("CREATE TABLE later (id int PRIMARY KEY)", "INSERT INTO later VALUES (7)");
    tidemark("cdc", "setup").succeeds();
    run().warns("TM538", "later");
    TABLES.keySet().forEach(assertCopied);
    assertCopied.accept("later");
  }

  private void mirrorInto(Sql target) {
    mirror(
        urlOf(target), table -> assertThat(table, rows(target, table), is(rows(source(), table))));
  }

  @Test
  void intoPostgresql() {
    mirrorInto(PostgresServer.shared().newDatabase().sql());
  }

  @Test
  void intoDuckDb() {
    Sql target = Sql.duckdb(folder.resolve("copy.duckdb"));
    mirror(
        "jdbc:duckdb:" + folder.resolve("copy.duckdb"),
        table -> assertThat(table, rows(target, table), is(rows(source(), table))));
  }

  @Test
  void intoIceberg() {
    PythonLakeEngine.PYICEBERG.assumeInstalled();
    mirror(
        "iceberg:" + folder.resolve("lake"),
        table -> {
          int compared = TABLES.getOrDefault(table, "id").split(",", -1).length;
          List<String> copied =
              PythonLakeEngine.PYICEBERG
                  .rows(PythonLakeEngine.table(folder.resolve("lake"), namespace() + "." + table))
                  .stream()
                  .map(row -> Stream.of(row.split("\\|", -1)).limit(compared).collect(joining("|")))
                  .sorted()
                  .toList();
          assertThat(table, copied, is(rows(source(), table)));
        });
  }

  @Test
  void intoATargetThatWasMadeFromTheSourcesOwnDefinitions() {
    Sql target = newSibling();
    target.execute(schema().toArray(String[]::new));

    mirrorInto(target);

    assertThat(target.rows("SELECT * FROM city"), is(source().rows("SELECT * FROM city")));
    tidemark("verify", "country", "staff", "Address").succeeds();
  }
}
