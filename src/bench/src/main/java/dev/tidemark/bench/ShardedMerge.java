package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import java.io.IOException;

/** A merge into a table whose trigger sleeps for each row, with one connection and with four. */
record ShardedMerge(Rig rig, int rows, int rounds) {
  void run() throws IOException, InterruptedException {
    PostgresDb db = rig.server().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, v text)",
            "INSERT INTO t SELECT i, md5(i::text) FROM generate_series(1, " + rows + ") i",
            "CREATE TABLE copy (LIKE t INCLUDING ALL)",
            "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM"
                + " pg_sleep(0.002); RETURN NEW; END $$",
            "CREATE TRIGGER slow BEFORE INSERT ON copy FOR EACH ROW EXECUTE FUNCTION slow()");
    Folders.write(rig.project().resolve("connections.yml"), "db: {" + db.settings() + "}");
    new Race(rig)
        .with("1 connection", round -> merge(db, 1))
        .with("4 connections", round -> merge(db, 4))
        .run(rounds)
        .ratio("1 connection", "4 connections");
    Rig.require(
        db.sql().rows("TABLE copy ORDER BY id").equals(db.sql().rows("TABLE t ORDER BY id")),
        "the merged table differs from the source");
  }

  private ProcessBuilder merge(PostgresDb db, int connections) {
    db.sql().execute("TRUNCATE copy");
    Folders.write(
        rig.project().resolve("pipelines/t.sql"),
        "INSERT INTO {{ sink('db', 'copy', strategy: 'merge', publish_connections: "
            + connections
            + ") }} FROM {{ source('db', 't') }}");
    return rig.tidemark("run");
  }
}
