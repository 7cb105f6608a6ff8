package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A first merge into a database, whole and in 52 slices. Before it is timed, the sliced load is
 * killed halfway and resumed.
 *
 * @param settings the target's settings for {@code connections.yml}
 */
record SlicedMerge(Orders orders, Sql target, String settings) {
  private static final String TOTALS =
      "SELECT count(*), sum(order_id), sum(customer_id), sum(amount), sum(length(note)) FROM"
          + " orders";

  static void intoPostgres(Orders orders, int rounds) throws IOException, InterruptedException {
    PostgresDb target = orders.rig().server().newDatabase();
    new SlicedMerge(orders, target.sql(), target.settings()).run(rounds);
    orders.requireEqual(target);
  }

  static void intoMySql(Orders orders, int rounds) throws IOException, InterruptedException {
    String log = MariaDbServer.isMySql() ? "--innodb-redo-log-capacity" : "--innodb-log-file-size";
    try (MariaDbServer server = MariaDbServer.start("--innodb-buffer-pool-size=1G", log + "=1G")) {
      MariaDb target = server.newDatabase();
      Rig.say("The target is version %s", target.sql().value("SELECT version()"));
      new SlicedMerge(orders, target.sql(), target.settings()).run(rounds);
    }
  }

  private void run(int rounds) throws IOException, InterruptedException {
    Rig rig = orders.rig();
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('dst', 'orders', strategy: 'merge') }} SELECT * FROM {{ source('src',"
            + " 'orders') }}");
    killAndResume();
    List<Double> whole = new ArrayList<>();
    List<Double> sliced = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      startOver("");
      whole.add(rig.time(rig.tidemark("run")).seconds());
      startOver(Backfill.WEEKLY);
      Rig.Timed run = rig.time(rig.tidemark(Backfill.PARALLEL));
      Rig.require(run.output().contains("caught up after 52 slices"), run.output());
      sliced.add(run.seconds());
      Rig.say(
          "round %d: unsliced %.2f s, 52 slices %.2f s",
          round + 1, whole.get(round), run.seconds());
    }
    requireSameTotals();
    Rig.say(
        "median: unsliced %.2f s, 52 slices %.2f s, ratio %.2f",
        Rig.median(whole), Rig.median(sliced), Rig.median(sliced) / Rig.median(whole));
  }

  private void killAndResume() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    startOver(Backfill.WEEKLY);
    Process process =
        rig.tidemark(Backfill.PARALLEL).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    while (process.isAlive() && commits() < 3) {
      Thread.sleep(100);
    }
    Rig.require(
        process.destroyForcibly().waitFor() != 0, "the run ended before it could be killed");
    long kept = Long.parseLong(target.value("SELECT count(*) FROM orders"));
    String output = rig.time(rig.tidemark(Backfill.PARALLEL)).output();
    Rig.say("Killed with %,d rows committed. The next run said:%n%s", kept, output.strip());
    Matcher read = Pattern.compile(" ([\\d,]+) read").matcher(output);
    Rig.require(
        read.find() && Long.parseLong(read.group(1).replace(",", "")) <= orders.rows() - kept,
        "it read committed slices again");
    requireSameTotals();
  }

  private long commits() {
    String ledgers = "information_schema.tables WHERE table_name = 'tidemark_commits'";
    return target.value("SELECT count(*) FROM " + ledgers).equals("0")
        ? 0
        : Long.parseLong(target.value("SELECT coalesce(max(epoch), 0) FROM tidemark_commits"));
  }

  private void requireSameTotals() {
    Rig.require(
        target.value(TOTALS).equals(orders.db().sql().value(TOTALS)),
        "the merged table differs from the source");
  }

  private void startOver(String sync) {
    target.execute("DROP TABLE IF EXISTS orders, tidemark_commits");
    orders.db().sql().execute("CHECKPOINT");
    orders.startOver(sync);
    Path connections = orders.rig().project().resolve("connections.yml");
    Folders.write(connections, Folders.read(connections) + "dst: {" + settings + "}\n");
  }
}
