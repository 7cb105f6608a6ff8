package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The workloads on the reference table, each against its yardstick and with default settings. */
record Speed(Orders orders, int rounds) {
  private static final String PLAIN = "SELECT * FROM {{ source('src', 'orders') }}";
  private static final String TO_LAKE =
      "INSERT INTO {{ sink('lake', 'orders', duplicates: 'accept') }} ";
  private static final String TO_TABLE =
      "INSERT INTO {{ sink('dst', 'orders', strategy: 'merge') }} ";

  private Rig rig() {
    return orders.rig();
  }

  private ProcessBuilder firstLoad(String pipeline, String connections, String... arguments) {
    orders.startOver("");
    Path file = rig().project().resolve("connections.yml");
    Folders.write(file, Folders.read(file) + connections);
    Folders.write(rig().project().resolve("pipelines/orders.sql"), pipeline);
    return rig()
        .byDefault(Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new));
  }

  private ProcessBuilder baseline(String... arguments) {
    return rig()
        .command(
            Stream.concat(Stream.of("src/bench/workloads/baseline"), Stream.of(arguments))
                .toArray(String[]::new));
  }

  private String emptied(String folder) throws IOException {
    Path path = rig().project().resolve(folder);
    Folders.delete(path);
    return Files.createDirectories(path).toString();
  }

  void parquet() throws IOException, InterruptedException {
    Race race =
        new Race(rig()).with("baseline read", round -> baseline("read", orders.db().name()));
    String python = System.getenv("TIDEMARK_BENCH_PYTHON");
    if (python != null) {
      race.with(
          "adbc_peer.py",
          round ->
              rig()
                  .command(
                      python,
                      "src/bench/workloads/adbc_peer.py",
                      orders.db().name(),
                      emptied("peer")));
    }
    race.with(
            "W1s",
            round ->
                firstLoad(
                    TO_LAKE
                        + PLAIN.replace("*", "*, amount * 2 AS twice")
                        + " WHERE customer_id >= 0",
                    ""))
        .with("W1", round -> firstLoad(TO_LAKE + PLAIN, ""))
        .run(rounds)
        .perCpuSecond(orders.rows())
        .ratio("W1", "adbc_peer.py")
        .ratio("W1", "baseline read")
        .ratio("W1s", "W1");
    orders.requireEqual();
  }

  void postgres() throws IOException, InterruptedException {
    PostgresDb target = rig().server().newDatabase();
    Race race = new Race(rig());
    if (Rig.isInstalled("pgcopydb")) {
      race.with("pgcopydb", round -> pgcopydb(emptied(target)));
    }
    race.with(
            "baseline copy", round -> baseline("copy", orders.db().name(), emptied(target).name()))
        .with(
            "W2",
            round -> {
              target.sql().execute("CHECKPOINT");
              return firstMerge(target);
            })
        .run(rounds)
        .perCpuSecond(orders.rows())
        .ratio("W2", "baseline copy")
        .ratio("W2", "pgcopydb");
    target.sql().execute("VACUUM ANALYZE");
    verify(target);
    mergeChanges(target);
  }

  private ProcessBuilder firstMerge(PostgresDb target) {
    return firstLoad(TO_TABLE + PLAIN, "dst: {" + target.settings() + "}\n");
  }

  private static PostgresDb emptied(PostgresDb target) {
    target.sql().execute("DROP TABLE IF EXISTS baseline, orders, tidemark_commits", "CHECKPOINT");
    return target;
  }

  /** It builds only the primary key, as the others do. */
  private ProcessBuilder pgcopydb(PostgresDb target) throws IOException {
    Path filters = rig().project().resolve("pgcopydb.ini");
    // Version 0.10 fails on a filter that names only indexes.
    Folders.write(
        filters, "[exclude-schema]\nabsent\n[exclude-index]\npublic.orders_updated_at_idx\n");
    String server = "postgres://" + PostgresServer.USER + "@127.0.0.1:" + target.port() + "/";
    return rig()
        .command(
            "pgcopydb",
            "clone",
            "--source",
            server + orders.db().name(),
            "--target",
            server + target.name(),
            "--dir",
            emptied("peer"),
            "--filters",
            filters.toString(),
            "--no-owner",
            "--skip-large-objects",
            "--skip-extensions");
  }

  /**
   * A second project merges the same changes into a copy of its own, in a process that stays up.
   */
  private void mergeChanges(PostgresDb target) throws IOException, InterruptedException {
    Rig own = new Rig(rig().server(), rig().project().resolve("every"));
    PostgresDb copy = rig().server().newDatabase();
    new Speed(new Orders(own, orders.db(), orders.rows()), rounds).firstMerge(copy);
    try (PausedScheduler scheduler = new PausedScheduler(own)) {
      copy.sql().execute("VACUUM ANALYZE");
      new Race(rig())
          .with(
              "baseline merge",
              round -> {
                String watermark = orders.db().sql().value("SELECT max(updated_at) FROM orders");
                orders.change(round);
                return baseline("merge", orders.db().name(), target.name(), watermark);
              })
          .with(
              "W3",
              round -> {
                target.sql().execute("CHECKPOINT");
                return rig().byDefault("run");
              })
          .measuring(
              "W3 under --every",
              round -> {
                target.sql().execute("CHECKPOINT");
                return scheduler.timeNextRun();
              })
          .run(rounds)
          .ratio("W3", "baseline merge")
          .ratio("W3 under --every", "baseline merge");
    }
    orders.requireEqual(target);
    orders.requireEqual(copy);
  }

  /** Spoils the target, so that the source stays as the other workloads need it. */
  private void verify(PostgresDb target) throws IOException, InterruptedException {
    new Race(rig())
        .with("verify, equal", round -> rig().byDefault("verify"))
        .with(
            "verify --repair, 3 rows",
            round -> {
              target
                  .sql()
                  .execute(
                      "DELETE FROM orders WHERE order_id = 7",
                      "UPDATE orders SET note = 'x' WHERE order_id = " + orders.rows() / 2,
                      "INSERT INTO orders SELECT order_id * 2, customer_id, amount, discount,"
                          + " status, email, note, paid, order_date, updated_at FROM orders WHERE"
                          + " order_id = "
                          + orders.rows());
              return rig().byDefault("verify", "--repair");
            })
        .run(1);
    orders.requireEqual(target);
  }

  void csv() throws IOException, InterruptedException {
    Path csv = rig().project().resolve("orders.csv");
    rig()
        .time(
            rig()
                .command(
                    "psql",
                    "-Xq",
                    "-d",
                    orders.db().name(),
                    "-c",
                    "\\copy orders TO '" + csv + "' CSV HEADER"));
    String java = ProcessHandle.current().info().command().orElseThrow();
    new Race(rig())
        .with(
            "DuckDB COPY",
            round ->
                rig()
                    .command(
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        DuckCopy.class.getName(),
                        csv.toString(),
                        emptied("peer") + "/orders.parquet"))
        .with(
            "CSV to Parquet",
            round ->
                firstLoad(
                    TO_LAKE + PLAIN.replace("src", "files"), "files: {connector: localfiles}\n"))
        .run(rounds)
        .perCpuSecond(orders.rows())
        .ratio("CSV to Parquet", "DuckDB COPY");
    orders.requireEqual();
  }

  /** Flink and Spark inside the launcher's process. The yardstick needs {@code SPARK_HOME}. */
  void engines() throws IOException, InterruptedException {
    Race race = new Race(rig());
    String home = System.getenv("SPARK_HOME");
    if (home != null) {
      String driver =
          Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
              .filter(jar -> jar.contains("/postgresql-"))
              .findFirst()
              .orElseThrow();
      race.with(
          "Spark's JDBC job",
          round ->
              rig()
                  .command(
                      home + "/bin/spark-submit",
                      "--master",
                      "local[2]",
                      "--conf",
                      "spark.ui.enabled=false",
                      "--jars",
                      driver,
                      "src/bench/workloads/spark_peer.py",
                      orders.db().sql().url(),
                      Integer.toString(orders.rows()),
                      emptied("peer") + "/orders"));
    }
    for (String runner : List.of("flink", "spark")) {
      rig().time(rig().byDefault("run", "--runner", runner, "--version"));
      race.with("W1 on " + runner, round -> firstLoad(TO_LAKE + PLAIN, "", "--runner", runner));
    }
    race.run(rounds)
        .perCpuSecond(orders.rows())
        .ratio("W1 on flink", "Spark's JDBC job")
        .ratio("W1 on spark", "Spark's JDBC job");
    orders.requireEqual();
  }
}
