package dev.tidemark.bench;

import static java.util.Objects.requireNonNull;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Keeps a mirror of pgbench's three keyed tables running with {@code --every 1s}. The time is
 * divided into five periods, and between two of them the source or the target is restarted.
 */
final class ContinuousMirror {
  private static final int PERIODS = 5;
  private static final int TRANSACTIONS_PER_SECOND = 500;
  private static final List<String> TABLES =
      List.of("pgbench_accounts", "pgbench_tellers", "pgbench_branches");

  private final Rig rig;
  private final PostgresServer targetServer = PostgresServer.start("");
  private final PostgresDb source;
  private final PostgresDb target = targetServer.newDatabase();
  private final Path log;

  ContinuousMirror(Rig rig) {
    this.rig = rig;
    source = rig.server().newDatabase();
    log = rig.project().resolve("run.log");
  }

  void run(int minutes) throws IOException, InterruptedException {
    rig.time(rig.command("pgbench", "-i", "-q", "-s", "10", source.name()));
    rig.time(
        rig.byDefault(
            "init",
            "--from",
            source.sql().url(),
            "--to",
            target.sql().url(),
            "--cdc",
            "--tables",
            String.join(",", TABLES)));
    rig.time(rig.byDefault("cdc", "setup"));
    rig.time(rig.byDefault("run"));
    Process mirror =
        rig.byDefault("run", "--every", "1s", "--metrics-port", "" + Ports.free())
            .redirectOutput(log.toFile())
            .start();
    try {
      List<Double> all = new ArrayList<>();
      for (int period = 1; period <= PERIODS; period++) {
        all.addAll(measure(mirror, period, minutes * 60 / PERIODS));
        if (period < PERIODS) {
          restart(period % 2 == 1 ? rig.server() : targetServer, period > 2 ? "immediate" : "fast");
        }
      }
      Rig.say("In all: %s", percentiles(all));
      awaitEqual(TABLES);
      mirror.destroy();
      Rig.require(mirror.waitFor() == 0, "SIGTERM did not end the run with exit code 0");
    } finally {
      mirror.destroyForcibly();
    }
    Rig.say(
        "The mirror equals the source. The history has %d records.",
        rig.time(rig.byDefault("runs", "--limit", "9999")).output().lines().count() - 1);
  }

  private Process startWriters() throws IOException {
    return rig.command(
            "pgbench",
            "-n",
            "-c",
            "2",
            "-R",
            "" + TRANSACTIONS_PER_SECOND,
            "-T",
            "86400",
            source.name())
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  /** The period starts once the mirror is up and has caught up. */
  private List<Double> measure(Process mirror, int period, int seconds)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    source.sql().execute("UPDATE pgbench_tellers SET tbalance = tbalance + 1");
    awaitEqual(List.of("pgbench_tellers"));
    double recovery = (System.nanoTime() - start) / 1e9;
    Process writers = startWriters();
    try (LatencyProbe probe = new LatencyProbe(source.sql(), target.sql())) {
      Thread.sleep(seconds * 1000L);
      Rig.require(
          writers.isAlive() && mirror.isAlive(),
          "pgbench or the mirror has stopped: " + Folders.read(log));
      String held = resources(mirror);
      List<Double> times = probe.finish();
      Rig.say("period %d: caught up in %.1f s; %s; %s", period, recovery, percentiles(times), held);
      return times;
    } finally {
      writers.destroy();
      writers.waitFor();
    }
  }

  /** The server goes down while changes are being loaded. */
  private void restart(PostgresServer server, String mode)
      throws IOException, InterruptedException {
    Process writers = startWriters();
    Thread.sleep(3000);
    server.stop(mode);
    Thread.sleep(5000);
    writers.destroy();
    writers.waitFor();
    server.resume();
  }

  /** Counts differ within a run, so each is the highest of some samples over two seconds. */
  private String resources(Process mirror) throws IOException, InterruptedException {
    Path process = Path.of("/proc/" + mirror.pid());
    String connections =
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tidemark'";
    long[] most = new long[4];
    for (int sample = 0; sample < 10; sample++) {
      String status = Files.readString(process.resolve("status"));
      long[] now = {
        Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) * 1024 / 1_000_000,
        Long.parseLong(status.replaceFirst("(?s).*Threads:\\s*(\\d+).*", "$1")),
        requireNonNull(process.resolve("fd").toFile().list()).length,
        Long.parseLong(source.sql().value(connections))
            + Long.parseLong(target.sql().value(connections))
      };
      Arrays.setAll(most, i -> Math.max(most[i], now[i]));
      Thread.sleep(200);
    }
    return most[0]
        + " MB, "
        + most[1]
        + " threads, "
        + most[2]
        + " open files, "
        + most[3]
        + " connections";
  }

  private static String percentiles(List<Double> seconds) {
    List<Double> sorted = seconds.stream().sorted().toList();
    return String.format(
        Locale.ROOT,
        "%,d changes, median %.2f s, 99th percentile %.2f s, longest %.2f s",
        sorted.size(),
        Rig.median(sorted),
        sorted.get((int) (sorted.size() * 0.99)),
        sorted.get(sorted.size() - 1));
  }

  private void awaitEqual(List<String> tables) throws InterruptedException {
    Instant end = Instant.now().plusSeconds(120);
    for (String table : tables) {
      String digest =
          "SELECT count(*), sum(hashtextextended(t::text, 0)::numeric) FROM " + table + " t";
      while (!source.sql().value(digest).equals(target.sql().value(digest))) {
        Rig.require(Instant.now().isBefore(end), table + " differs from its source; see " + log);
        Thread.sleep(200);
      }
    }
  }
}
