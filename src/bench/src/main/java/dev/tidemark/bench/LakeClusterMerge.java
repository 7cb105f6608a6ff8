package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.LakeVariant;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.PythonLakeEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Merges into a lake table on a Flink cluster of two workers. Both workers must rewrite files in
 * one merge, and the result must be the same when one of them is killed while it does so.
 */
final class LakeClusterMerge {
  /** What a worker logs at the end of each task that rewrites files. */
  private static final Pattern REWROTE = Pattern.compile("rewrote ([1-9]\\d*) files of ");

  /** The orders, spelled as {@link PythonLakeEngine} spells them. */
  private static final String SOURCE_ROWS =
      """
      SELECT order_id, customer_id, amount, CASE discount WHEN 0 THEN '0.0' ELSE discount::text END,
        status, email, note, paid::text, order_date,
        replace(to_char(updated_at, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '') || '+00:00'
      FROM orders
      """;

  private final Orders orders;
  private final FlinkCluster cluster;
  private final Path project;
  private int round;

  LakeClusterMerge(Orders orders, FlinkCluster cluster) {
    this.orders = orders;
    this.cluster = cluster;
    project = orders.rig().project().resolve("merge");
  }

  void run() throws IOException, InterruptedException {
    cluster.start();
    for (LakeVariant format : List.of(LakeVariant.DELTA, LakeVariant.ICEBERG)) {
      writeProject(format);
      orders.rig().time(cluster.submit(false, "run"));
      Rig.say(
          "%s: the first load wrote %d files.", format, LakeVariant.filesWrittenIn(lake()).size());
      merge(format, false);
      merge(format, true);
    }
  }

  private Path lake() {
    return project.resolve("lake");
  }

  private void writeProject(LakeVariant format) {
    Folders.delete(project);
    PostgresDb state = orders.rig().server().newDatabase();
    Folders.write(project.resolve("project.yml"), "state: {backend: postgres, connection: state}");
    Folders.write(
        project.resolve("connections.yml"),
        ("src: {"
                + orders.db().settings()
                + ", entities: {orders: {read: {sync: {mode: incremental, cursor: updated_at}}}}}"
                + ("\nstate: {" + state.settings() + "}")
                + ("\nlake: {" + format.settings(lake().toString()) + "}\n"))
            .replace(PostgresServer.PASSWORD, "${PGPASSWORD}"));
    Folders.write(
        project.resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('lake', 'db.orders', strategy: 'merge', target_file_size: '256KB') }}"
            + " SELECT * FROM {{ source('src', 'orders') }}");
  }

  private void merge(LakeVariant format, boolean kills) throws IOException, InterruptedException {
    orders.change(++round);
    Map<String, Integer> before = rewrittenSince(Map.of());
    Path log = project.resolve("client.log");
    Process client = cluster.submit(false, "run").redirectOutput(log.toFile()).start();
    try {
      if (kills) {
        before = killOneWhileBothRewrite(format, client, before);
      }
      Rig.require(client.waitFor() == 0, "the run failed: " + Folders.read(log));
    } finally {
      client.destroyForcibly();
    }
    Map<String, Integer> rewritten = rewrittenSince(before);
    Rig.say(
        "%s: the files that each worker rewrote %s are %s.",
        format, kills ? "after the kill" : "in one merge", rewritten);
    String output = Folders.read(log);
    output
        .lines()
        .filter(line -> line.contains(" updated") || line.startsWith("warning TM"))
        .forEach(line -> Rig.say("  %s", line));
    if (kills) {
      // The job fails, and the launcher finishes its commit with this warning.
      Rig.require(output.contains("warning TM505"), "the kill came after the commit");
    } else {
      Rig.require(rewritten.size() == 2, "only one worker rewrote files");
    }
    requireEqual(format);
  }

  /** Returns how many files each worker had rewritten in all, at the time of the kill. */
  private Map<String, Integer> killOneWhileBothRewrite(
      LakeVariant format, Process client, Map<String, Integer> before)
      throws IOException, InterruptedException {
    Map<String, Integer> rewritten = rewrittenSince(before);
    while (rewritten.size() < 2) {
      Rig.require(!client.waitFor(20, TimeUnit.MILLISECONDS), "two workers never rewrote files");
      rewritten = rewrittenSince(before);
    }
    String victim = rewritten.keySet().iterator().next();
    cluster.killWorker(victim);
    Map<String, Integer> atKill = rewrittenSince(Map.of());
    Rig.say("%s: killed %s when the files rewritten were %s.", format, victim, rewritten);
    cluster.makeUpForLoss();
    return atKill;
  }

  /** How many more files each worker has rewritten. A worker with no more is left out. */
  private Map<String, Integer> rewrittenSince(Map<String, Integer> before) {
    Map<String, Integer> rewritten = new TreeMap<>();
    for (String worker : cluster.workerNames()) {
      int files =
          REWROTE
                  .matcher(cluster.logOf(worker))
                  .results()
                  .mapToInt(match -> Integer.parseInt(match.group(1)))
                  .sum()
              - before.getOrDefault(worker, 0);
      if (files > 0) {
        rewritten.put(worker, files);
      }
    }
    return rewritten;
  }

  private void requireEqual(LakeVariant format) {
    List<String> expected = orders.db().sql().rows(SOURCE_ROWS).stream().sorted().toList();
    Rig.require(
        format.otherEngine().rows(PythonLakeEngine.table(lake(), "db.orders")).equals(expected),
        "the table differs from the source");
    Rig.say("%s: another engine reads exactly the source's %,d rows.", format, expected.size());
  }
}
