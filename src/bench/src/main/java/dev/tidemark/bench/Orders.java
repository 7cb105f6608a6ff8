package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.IOException;

/** The reference table, and a project that appends it to Parquet. */
record Orders(Rig rig, PostgresDb db, int rows) {
  private static final String TYPES =
      "{order_id: 'bigint', customer_id: 'int', amount: 'decimal(12,2)', discount: 'double',"
          + " status: 'varchar', email: 'varchar', note: 'varchar', paid: 'boolean', order_date:"
          + " 'date', updated_at: 'timestamptz'}";

  static Orders create(Rig rig, int rows) throws IOException, InterruptedException {
    PostgresDb db = rig.server().newDatabase();
    Rig.say(
        "Creating %,d orders on PostgreSQL %s, with %d cores",
        rows, db.sql().value("SHOW server_version"), Runtime.getRuntime().availableProcessors());
    rig.time(
        rig.command(
            "psql",
            "-Xq",
            "-d",
            db.name(),
            "-v",
            "ON_ERROR_STOP=1",
            "-v",
            "rows=" + rows,
            "-f",
            "src/bench/workloads/orders.sql",
            "-c",
            "CHECKPOINT"));
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('lake', 'orders', duplicates: 'accept') }} SELECT * FROM {{"
            + " source('src', 'orders') }}");
    Orders orders = new Orders(rig, db, rows);
    orders.export();
    return orders;
  }

  /** Has psql write the table to the file with which {@link #requireEqual()} compares. */
  void export() throws IOException, InterruptedException {
    String copy = "\\copy orders TO '" + rig.project().resolve("orders.txt") + "' CSV";
    rig.time(rig.command("psql", "-Xq", "-d", db.name(), "-c", copy));
  }

  /** Prepares a first load, with these settings added under {@code sync}. */
  void startOver(String sync) {
    rig.forget();
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {"
            + db.settings()
            + ", entities: {orders: {read: {sync: {mode: incremental, cursor: updated_at, "
            + sync
            + "}}}}}\nlake: {connector: localfiles, root: lake}\n");
  }

  /** Applies one round of {@code change.sql}. */
  void change(int round) throws IOException, InterruptedException {
    rig.time(
        rig.command(
            "psql",
            "-Xq",
            "-d",
            db.name(),
            "-v",
            "round=" + round,
            "-f",
            "src/bench/workloads/change.sql",
            "-c",
            "CHECKPOINT"));
  }

  /** Compares a table of the same name with the source, by a sum of hashes of whole rows. */
  void requireEqual(PostgresDb target) {
    String digest = "SELECT count(*), sum(hashtextextended(orders::text, 0)::numeric) FROM orders";
    Rig.require(
        target.sql().value(digest).equals(db.sql().value(digest)),
        "the merged table differs from the source");
    Rig.say("The merged table equals the source.");
  }

  /** Compares the files with psql's own export, by a sum of hashes of whole rows. */
  void requireEqual() {
    requireEqual(rig.lake());
  }

  /** The same for the rows of a DuckDB query, in parentheses. */
  void requireEqual(String files) {
    String source =
        "(FROM read_csv('"
            + rig.project().resolve("orders.txt")
            + "', header = false, auto_detect = false, columns = "
            + TYPES
            + "))";
    String digest =
        "SELECT count(*), sum(hash(order_id, customer_id::bigint, amount::decimal(12,2),"
            + " discount::double, status, email, note, paid::boolean, order_date, updated_at)) FROM"
            + " ";
    String found = Sql.duckdb().value(digest + files);
    Rig.require(
        found.startsWith(rows + "|") && found.equals(Sql.duckdb().value(digest + source)),
        "the files differ from the source");
    Rig.say("The files hold %,d rows, which equal the source's.", rows);
  }
}
