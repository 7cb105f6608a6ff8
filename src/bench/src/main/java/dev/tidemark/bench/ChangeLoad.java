package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A million changes from the log, interleaved with draining them and with merging as many rows;
 * then one transaction that changes every row.
 */
record ChangeLoad(Orders orders) {
  /** Each of 1,000 transactions updates 500 rows that lie far apart, and inserts 500. */
  private static final String CHANGES =
      """
      DO $$ DECLARE top bigint := (SELECT max(order_id) FROM orders); BEGIN
        FOR n IN 0..999 LOOP
          UPDATE orders SET status = 'returned', amount = amount + 1, updated_at = clock_timestamp()
          FROM generate_series(0, 499) g WHERE order_id = (g * 1000 + n) * STEP + 1;
          INSERT INTO orders SELECT top + order_id, customer_id, amount, discount, status, email, note, paid, order_date, clock_timestamp()
          FROM orders WHERE order_id BETWEEN n * 500 + 1 AND n * 500 + 500;
          COMMIT;
        END LOOP; END $$\
      """;

  private PostgresDb snapshot() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    PostgresDb target = rig.server().newDatabase();
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {"
            + orders.db().settings()
            + ", entities: {orders: {read: {sync: {mode: cdc}}}}}\ndst: {"
            + target.settings()
            + "}\n");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('dst', 'orders', strategy: 'merge', on_delete: 'delete') }} SELECT *"
            + " FROM {{ source('src', 'orders') }}");
    rig.time(rig.tidemark("cdc", "setup"));
    Rig.say("snapshot: %.2f s", rig.time(rig.tidemark("run")).seconds());
    rig.time(
        rig.command("src/bench/workloads/baseline", "copy", orders.db().name(), target.name()));
    return target;
  }

  void run(int rounds) throws IOException, InterruptedException {
    Rig rig = orders.rig();
    Sql source = orders.db().sql();
    PostgresDb target = snapshot();
    source.execute("SELECT pg_create_logical_replication_slot('yardstick', 'pgoutput')");
    List<Double> sums = new ArrayList<>();
    List<Double> loads = new ArrayList<>();
    for (int round = 1; round <= rounds; round++) {
      target.sql().execute("VACUUM ANALYZE");
      source.execute("SELECT pg_replication_slot_advance('yardstick', pg_current_wal_flush_lsn())");
      rig.time(rig.tidemark("run"));
      String since = source.value("SELECT clock_timestamp()");
      source.execute(
          CHANGES.replace("STEP", Integer.toString(Math.max(1, orders.rows() / 500_000))),
          "ANALYZE orders",
          "CHECKPOINT");
      String end = source.value("SELECT pg_current_wal_flush_lsn()");
      double drain =
          rig.time(
                  rig.command(
                      "pg_recvlogical",
                      "-d",
                      orders.db().name(),
                      "-S",
                      "yardstick",
                      "--start",
                      "--no-loop",
                      "-E",
                      end,
                      "-F",
                      "0",
                      "-f",
                      "/dev/null",
                      "-o",
                      "proto_version=1",
                      "-o",
                      "publication_names=tidemark_src"))
              .seconds();
      // Both then read the same stretch of the log, and both write just after a checkpoint.
      double load = rig.time(rig.tidemark("run")).seconds();
      source.execute("CHECKPOINT");
      double merge =
          rig.time(
                  rig.command(
                      "src/bench/workloads/baseline",
                      "merge",
                      orders.db().name(),
                      target.name(),
                      since))
              .seconds();
      sums.add(drain + merge);
      loads.add(load);
      Rig.say(
          "round %d: pg_recvlogical %.2f s, baseline merge %.2f s, tidemark %.2f s",
          round, drain, merge, load);
    }
    Rig.say(
        "median: yardstick %.2f s, tidemark %.2f s, ratio %.2f",
        Rig.median(sums), Rig.median(loads), Rig.median(loads) / Rig.median(sums));
    source.execute(
        "SELECT pg_drop_replication_slot('yardstick')",
        "UPDATE orders SET amount = amount + 1 WHERE order_id <= " + orders.rows());
    Rig.say(
        "One transaction of %,d changes: %.2f s",
        orders.rows(), rig.time(rig.tidemark("run")).seconds());
    orders.requireEqual(target);
  }
}
