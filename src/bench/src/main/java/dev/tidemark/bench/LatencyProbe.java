package dev.tidemark.bench;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Changes a row of each of pgbench's keyed tables ten times a second, and times how long the target
 * takes to show all three.
 */
final class LatencyProbe implements AutoCloseable {
  private static final Duration WRITE_INTERVAL = Duration.ofMillis(100);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(25);
  private static final List<String> ROWS =
      List.of("accounts WHERE aid = 1", "tellers WHERE tid = 1", "branches WHERE bid = 1");

  private final Sql.Held source;
  private final Sql.Held target;
  private final ConcurrentSkipListMap<Long, Long> committedAt = new ConcurrentSkipListMap<>();
  private final List<Double> seconds = new ArrayList<>();
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
  private final List<Future<?>> tasks = new ArrayList<>();

  LatencyProbe(Sql source, Sql target) {
    this.source = source.hold();
    this.target = target.hold();
    tasks.add(
        threads.scheduleAtFixedRate(
            this::write, 0, WRITE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS));
    tasks.add(
        threads.scheduleAtFixedRate(
            this::poll, 0, POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** The clock starts before the commit, so the time includes it. */
  private void write() {
    long mark = System.currentTimeMillis();
    committedAt.put(mark, System.nanoTime());
    source.execute(
        ROWS.stream()
            .map(
                row ->
                    "UPDATE pgbench_" + row.replace(" WHERE", " SET filler = '" + mark + "' WHERE"))
            .collect(joining("; ")));
  }

  private synchronized void poll() {
    String marks =
        ROWS.stream()
            .map(
                row ->
                    "(SELECT coalesce(nullif(trim(filler), ''), '0')::bigint FROM pgbench_"
                        + row
                        + ")")
            .collect(joining(", ", "SELECT least(", ")"));
    Map<Long, Long> arrived = committedAt.headMap(Long.valueOf(target.rows(marks).get(0)), true);
    arrived.values().forEach(start -> seconds.add((System.nanoTime() - start) / 1e9));
    arrived.clear();
  }

  /**
   * Stops writing, waits for the changes that are on their way, and returns the time of every
   * change.
   */
  List<Double> finish() throws InterruptedException {
    Rig.require(tasks.stream().noneMatch(Future::isDone), "the probe has failed");
    tasks.get(0).cancel(false);
    for (int waited = 0; !committedAt.isEmpty(); waited++) {
      Rig.require(waited < 600, "a change did not arrive within a minute");
      Thread.sleep(100);
    }
    synchronized (this) {
      return List.copyOf(seconds);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    source.close();
    target.close();
  }
}
