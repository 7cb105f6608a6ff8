package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * Kills real runs at random moments of snapshots and of the log while pgbench writes, then compares
 * the mirror with the source.
 */
record ChangeSoak(Rig rig, Random random) {
  private static final Map<String, String> KEYS =
      Map.of("accounts", "aid", "branches", "bid", "tellers", "tid", "history", "hid");
  private static final int LONGEST_MILLIS = 12_000;
  private static final int KILLS_BETWEEN_SNAPSHOTS = 10;
  private static final String SLOT =
      " FROM pg_replication_slots WHERE database = current_database()";

  void run(int kills) throws IOException, InterruptedException {
    PostgresDb source = rig.server().newDatabase();
    PostgresDb target = rig.server().newDatabase();
    prepare(source, target);
    Path deletes = rig.project().resolve("deletes.sql");
    Folders.write(
        deletes,
        "DELETE FROM pgbench_history WHERE hid = (SELECT min(hid) FROM pgbench_history);\n"
            + "UPDATE pgbench_history SET hid = -hid WHERE hid = (SELECT max(hid) FROM"
            + " pgbench_history);\n");
    Process pgbench =
        rig.command(
                "pgbench",
                "-n",
                "-c",
                "3",
                "-R",
                "200",
                "-T",
                "86400",
                "-b",
                "tpcb-like@9",
                "-f",
                deletes + "@1",
                source.name())
            .redirectOutput(rig.project().resolve("pgbench.log").toFile())
            .start();
    int inSnapshots = 0;
    try {
      for (int killed = 0; killed < kills; ) {
        if (runAndKill()) {
          inSnapshots +=
              rig.time(rig.tidemark("state", "show", "--json"))
                          .output()
                          .split("\"value\":\"", -1)
                          .length
                      <= KEYS.size()
                  ? 1
                  : 0;
          if (++killed % KILLS_BETWEEN_SNAPSHOTS == 0 && killed < kills) {
            Rig.say("%d kills, %d before every snapshot was committed", killed, inSnapshots);
            rig.time(
                rig.tidemark(
                    "reset",
                    "src.pgbench_" + List.of("accounts", "history").get(random.nextInt(2)),
                    "--yes"));
          }
        }
      }
      rig.time(rig.tidemark("run"));
      Rig.require(pgbench.isAlive(), "pgbench has ended");
    } finally {
      pgbench.destroy();
      pgbench.waitFor();
    }
    rig.time(rig.tidemark("run"));
    // The target is on the same server, so that run has itself added to the log.
    rig.time(rig.tidemark("run"));
    Rig.say(
        "%d kills: %d before every snapshot was committed, and %d after.",
        kills, inSnapshots, kills - inSnapshots);
    compare(source.sql(), target.sql());
  }

  private void prepare(PostgresDb source, PostgresDb target)
      throws IOException, InterruptedException {
    rig.time(rig.command("pgbench", "-i", "-q", "-s", "5", source.name()));
    source.sql().execute("ALTER TABLE pgbench_history ADD hid bigserial PRIMARY KEY");
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {" + source.settings() + "}\ndst: {" + target.settings() + "}\n");
    for (String table : KEYS.keySet()) {
      String history =
          table.equals("branches") ? ", {{ sink('dst', 'versions', strategy: 'scd2') }}" : "";
      Folders.write(
          rig.project().resolve("pipelines/" + table + ".sql"),
          "INSERT INTO [{{ sink('dst', 'pgbench_"
              + table
              + "', strategy: 'merge', on_delete: 'delete') }}"
              + history
              + "] SELECT * FROM {{ source('src', 'pgbench_"
              + table
              + "', sync: {mode: 'cdc', slice_changes: 2000}) }}");
    }
    rig.time(rig.tidemark("cdc", "setup"));
  }

  private boolean runAndKill() throws IOException, InterruptedException {
    Path log = rig.project().resolve("run.log");
    Process process = rig.tidemark("run").redirectOutput(log.toFile()).start();
    process.waitFor(random.nextInt(LONGEST_MILLIS), TimeUnit.MILLISECONDS);
    int exit = process.destroyForcibly().waitFor();
    String output = Folders.read(log);
    Rig.require(
        (exit == 0 || exit == 137) && !output.contains("error TM"), "a run failed: " + output);
    return exit != 0;
  }

  private static void compare(Sql source, Sql target) {
    long lag =
        Long.parseLong(
            source.value("SELECT (pg_current_wal_lsn() - confirmed_flush_lsn)::bigint" + SLOT));
    Rig.say("The slot is %,d bytes behind.", lag);
    for (String table : new TreeSet<>(KEYS.keySet())) {
      String digest =
          "SELECT count(*), sum(hashtextextended(t::text, 0)::numeric) FROM pgbench_"
              + table
              + " t";
      Rig.require(
          source.value(digest).equals(target.value(digest)), table + " differs from the source");
      Rig.say(
          "%s: %s rows, equal to the source",
          table, source.value("SELECT count(*) FROM pgbench_" + table));
    }
    Rig.require(
        target
            .rows("SELECT bid, bbalance FROM versions WHERE is_current ORDER BY 1")
            .equals(source.rows("SELECT bid, bbalance FROM pgbench_branches ORDER BY 1")),
        "the current versions differ from the source");
    Rig.say(
        "The history of branches has %s versions, and the current ones equal the source.",
        target.value("SELECT count(*) FROM versions"));
  }
}
