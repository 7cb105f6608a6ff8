package dev.tidemark.connectors.mirrors;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;

@Tag("postgres")
class PostgresMirrorTest extends WholeDatabaseSuite {
  private final PostgresDb db = PostgresServer.shared().newDatabase();

  @AfterEach
  void dropSlots() {
    db.dropSlots();
  }

  @Override
  Sql source() {
    return db.sql();
  }

  @Override
  Sql newSibling() {
    return PostgresServer.shared().newDatabase().sql();
  }

  @Override
  String namespace() {
    return "public";
  }

  @Override
  List<String> schema() {
    return List.of(
        "CREATE TYPE mood AS ENUM ('calm', 'busy')",
        "CREATE TABLE country (id int PRIMARY KEY, name varchar(20) NOT NULL UNIQUE)",
        "CREATE TABLE city (id int PRIMARY KEY, country_id int NOT NULL REFERENCES country ON"
            + " DELETE RESTRICT, name text, mood mood, zones int[] DEFAULT '{1,NULL}', moods mood[]"
            + " DEFAULT '{busy}')",
        "CREATE TABLE \"Address\" (id int PRIMARY KEY, city_id int REFERENCES city ON DELETE"
            + " CASCADE, \"zipCode\" text)",
        "CREATE TABLE store (id int PRIMARY KEY, manager_id int)",
        "CREATE TABLE staff (id int PRIMARY KEY, store_id int NOT NULL REFERENCES store, boss_id"
            + " int REFERENCES staff, email text UNIQUE)",
        "ALTER TABLE store ADD FOREIGN KEY (manager_id) REFERENCES staff DEFERRABLE",
        "CREATE TABLE visit (store_id int REFERENCES store, note text)",
        "CREATE TABLE reading (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
        "CREATE TABLE reading_low PARTITION OF reading FOR VALUES FROM (0) TO (100)",
        "CREATE TABLE reading_high PARTITION OF reading DEFAULT",
        "CREATE TABLE invoice (id int PRIMARY KEY, net int, gross int GENERATED ALWAYS AS (net * 2)"
            + " STORED)");
  }
}
