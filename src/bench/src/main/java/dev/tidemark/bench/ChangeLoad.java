package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A million changes from the log, interleaved with draining them, with merging as many rows, and
 * with Debezium; then one transaction that changes every row.
 */
record ChangeLoad(Orders orders) {
  private static final int CHANGE_COUNT = 1_000_000;
  private static final List<String> SLOTS = List.of("yardstick", "debezium");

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
    rig.time(baseline("copy", target));
    return target;
  }

  void run(int rounds) throws IOException, InterruptedException {
    Rig rig = orders.rig();
    Sql source = orders.db().sql();
    PostgresDb target = snapshot();
    PostgresDb peerTarget = rig.server().newDatabase();
    rig.time(baseline("copy", peerTarget));
    peerTarget.sql().execute("ALTER TABLE baseline RENAME TO orders");
    SLOTS.forEach(
        slot ->
            source.execute(
                "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')"));
    List<String> starts = new ArrayList<>();
    // All three read the same part of the log, and each writer starts just after a checkpoint.
    Race race =
        new Race(rig)
            .with(
                "pg_recvlogical",
                round -> {
                  starts.add(change(target, peerTarget));
                  return drain();
                })
            .with("tidemark", round -> rig.byDefault("run"))
            .with(
                "baseline merge",
                round -> {
                  source.execute("CHECKPOINT");
                  return baseline("merge", target, starts.get(round - 1));
                })
            .with(
                "Debezium",
                round -> {
                  source.execute("CHECKPOINT");
                  return debezium(peerTarget);
                })
            .run(rounds)
            .perCpuSecond(CHANGE_COUNT)
            .ratio("tidemark", "Debezium");
    double yardstick =
        Rig.median(
            IntStream.range(0, rounds)
                .mapToObj(
                    i ->
                        race.roundsOf("pg_recvlogical").get(i).seconds()
                            + race.roundsOf("baseline merge").get(i).seconds())
                .toList());
    Rig.say(
        "tidemark: %.2f times pg_recvlogical plus baseline merge, %.2f s",
        race.seconds("tidemark") / yardstick, yardstick);
    orders.requireEqual(peerTarget);
    SLOTS.forEach(slot -> source.execute("SELECT pg_drop_replication_slot('" + slot + "')"));
    source.execute("UPDATE orders SET amount = amount + 1 WHERE order_id <= " + orders.rows());
    Rig.Timed large = rig.time(rig.tidemark("run"));
    Rig.say(
        "One transaction of %,d changes: %.2f s, peak %d MB",
        orders.rows(), large.seconds(), large.peakMegabytes());
    orders.requireEqual(target);
  }

  /**
   * Brings every reader to the end of the log, and then makes the changes. Returns when they began.
   */
  private String change(PostgresDb... targets) throws IOException, InterruptedException {
    Sql source = orders.db().sql();
    Stream.of(targets).forEach(target -> target.sql().execute("VACUUM ANALYZE"));
    SLOTS.forEach(
        slot ->
            source.execute(
                "SELECT pg_replication_slot_advance('" + slot + "', pg_current_wal_flush_lsn())"));
    orders.rig().time(orders.rig().tidemark("run"));
    String since = source.value("SELECT clock_timestamp()");
    source.execute(
        CHANGES.replace("STEP", Integer.toString(Math.max(1, orders.rows() / 500_000))),
        "ANALYZE orders",
        "CHECKPOINT");
    return since;
  }

  private ProcessBuilder drain() {
    String end = orders.db().sql().value("SELECT pg_current_wal_flush_lsn()");
    String line =
        "pg_recvlogical -S yardstick --start --no-loop -F 0 -f /dev/null -o proto_version=1 -o"
            + " publication_names=tidemark_src -d "
            + orders.db().name()
            + " -E "
            + end;
    return orders.rig().command(line.split(" ", -1));
  }

  private ProcessBuilder baseline(String workload, PostgresDb target, String... more) {
    ProcessBuilder command =
        orders
            .rig()
            .command("src/bench/workloads/baseline", workload, orders.db().name(), target.name());
    command.command().addAll(List.of(more));
    return command;
  }

  private ProcessBuilder debezium(PostgresDb target) {
    String jars = Folders.read(Path.of("src/bench/target/debezium.txt")).strip();
    return orders
        .rig()
        .command(
            ProcessHandle.current().info().command().orElseThrow(),
            "-cp",
            "src/bench/target/classes" + File.pathSeparator + jars,
            "dev.tidemark.bench.DebeziumPeer",
            orders.db().name(),
            target.name(),
            Integer.toString(CHANGE_COUNT));
  }
}
