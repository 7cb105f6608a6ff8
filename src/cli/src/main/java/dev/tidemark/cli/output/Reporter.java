package dev.tidemark.cli.output;

import dev.tidemark.api.RunListener;
import dev.tidemark.api.RunResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Shows a run as it goes. It counts the rows of the current flow, and shows them now and then. */
public abstract class Reporter implements RunListener, AutoCloseable {
  /** How far the read of one entity has come. {@code expected} is an estimate, or 0. */
  record Meter(String entity, long rows, long expected, Duration elapsed) {}

  final Terminal terminal;
  private final BooleanSupplier cancelled;
  private final Duration tick;
  private final Map<String, Long> rows = new HashMap<>();
  private final Map<String, Long> expected = new HashMap<>();
  private final Map<String, Integer> splits = new TreeMap<>();
  private long flowStart;
  private long lastShown;

  Reporter(Terminal terminal, BooleanSupplier cancelled, Duration tick) {
    this.terminal = terminal;
    this.cancelled = cancelled;
    this.tick = tick;
  }

  public abstract void runFinished(RunResult result);

  abstract void showProgress(Meter meter);

  @Override
  public synchronized void flowStarted(List<String> sources, List<String> sinks) {
    rows.clear();
    expected.clear();
    splits.clear();
    flowStart = System.nanoTime();
    lastShown = flowStart - tick.toNanos();
  }

  @Override
  public final synchronized void rowsExpected(String entity, long more) {
    expected.put(entity, rows.getOrDefault(entity, 0L) + more);
  }

  @Override
  public final synchronized void rowsRead(String entity, long more) {
    long total = rows.merge(entity, more, Long::sum);
    if (more > 0 && isDue()) {
      showProgress(
          new Meter(
              entity,
              total,
              expected.getOrDefault(entity, 0L),
              Duration.ofNanos(lastShown - flowStart)));
    }
  }

  @Override
  public final synchronized void splitsRead(String worker, int more) {
    splits.merge(worker, more, Integer::sum);
  }

  @Override
  public final boolean isCancelled() {
    return cancelled.getAsBoolean();
  }

  /** How many splits of the current flow each worker has staged. */
  final synchronized Map<String, Integer> splitsByWorker() {
    return new TreeMap<>(splits);
  }

  /** Whether it is time to show progress again. If it is, the next wait starts now. */
  final synchronized boolean isDue() {
    long now = System.nanoTime();
    boolean isDue = now - lastShown >= tick.toNanos();
    lastShown = isDue ? now : lastShown;
    return isDue;
  }

  @Override
  public void close() {
    terminal.status("");
  }
}
