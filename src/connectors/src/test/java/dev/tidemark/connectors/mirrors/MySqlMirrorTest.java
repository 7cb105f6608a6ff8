package dev.tidemark.connectors.mirrors;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Sql;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mysql")
class MySqlMirrorTest extends WholeDatabaseSuite {
  private static MariaDbServer server;

  private final MariaDb db = server.newDatabase();

  @BeforeAll
  static void start() {
    assumeTrue(MariaDbServer.isAvailable());
    server = MariaDbServer.startWithBinlog();
  }

  @AfterAll
  static void stop() {
    Optional.ofNullable(server).ifPresent(MariaDbServer::close);
  }

  private static Sql withStandardQuotes(MariaDb database) {
    return new Sql(database.sql().url(), "SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES'");
  }

  @Override
  Sql source() {
    return withStandardQuotes(db);
  }

  @Override
  Sql newSibling() {
    return withStandardQuotes(server.newDatabase());
  }

  @Override
  String namespace() {
    return db.name();
  }

  /** The binlog lacks what cascades into "Address", so that table is copied in full. */
  @Override
  List<String> schema() {
    return List.of(
        "CREATE TABLE country (id int PRIMARY KEY, name varchar(20) NOT NULL UNIQUE)",
        "CREATE TABLE city (id int PRIMARY KEY, country_id int NOT NULL, name text, mood"
            + " enum('calm', 'busy'), zones set('a', 'b') DEFAULT 'a,b', FOREIGN KEY (country_id)"
            + " REFERENCES country (id))",
        "CREATE TABLE \"Address\" (id int PRIMARY KEY, city_id int, \"zipCode\" text, FOREIGN KEY"
            + " (city_id) REFERENCES city (id) ON DELETE CASCADE)",
        "CREATE TABLE store (id int PRIMARY KEY, manager_id int)",
        "CREATE TABLE staff (id int PRIMARY KEY, store_id int NOT NULL, boss_id int, email"
            + " varchar(20) UNIQUE, FOREIGN KEY (store_id) REFERENCES store (id), FOREIGN KEY"
            + " (boss_id) REFERENCES staff (id))",
        "ALTER TABLE store ADD FOREIGN KEY (manager_id) REFERENCES staff (id)",
        "CREATE TABLE visit (store_id int, note text, FOREIGN KEY (store_id) REFERENCES store"
            + " (id))",
        "CREATE TABLE reading (id int PRIMARY KEY, n int) PARTITION BY RANGE (id) (PARTITION low"
            + " VALUES LESS THAN (100), PARTITION high VALUES LESS THAN MAXVALUE)",
        "CREATE TABLE invoice (id int PRIMARY KEY, net int, gross int GENERATED ALWAYS AS (net * 2)"
            + " STORED)");
  }

  @Test
  void aCycleThatWouldLeaveARowWithoutItsParentIsRefused() {
    MariaDb target = server.newDatabase();
    withStandardQuotes(target).execute(schema().toArray(String[]::new));
    write("connections.yml", "app: {" + db.settings() + "}\nmart: {" + target.settings() + "}");
    write(
        "mirrors.yml",
        "shop: {from: app, to: mart, tables: [store, staff], overrides: {store: {select: 'id, 77 AS"
            + " manager_id'}}}");

    tidemark("run").fails(1, "TM211", "would break the foreign key");

    assertThat(
        target.sql().rows("SELECT id FROM store UNION ALL SELECT id FROM staff"), is(empty()));
  }
}
