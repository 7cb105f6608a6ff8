package dev.tidemark.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;

/**
 * A {@code run --every} process that is stopped by a signal between its runs. So it starts no run
 * while the source is being changed, or while a baseline is timed.
 */
final class PausedScheduler implements AutoCloseable {
  /** This is shorter than any pause, so a run is always due when the process continues. */
  private static final String INTERVAL = "2s";

  private final Rig rig;
  private final Process process;
  private final BufferedReader events;

  /** Starts the process, and waits for its first run. */
  PausedScheduler(Rig rig) throws IOException, InterruptedException {
    this.rig = rig;
    process = rig.byDefault("run", "--every", INTERVAL, "--log-format", "json").start();
    events = process.inputReader(UTF_8);
    awaitRun();
    pause();
  }

  /** Times the process from its waking to the end of its next run. */
  Rig.Timed timeNextRun() throws IOException, InterruptedException {
    double cpuBefore = cpuSeconds();
    long start = System.nanoTime();
    signal("CONT");
    String output = awaitRun();
    Rig.Timed timed =
        new Rig.Timed(
            Rig.secondsSince(start), cpuSeconds() - cpuBefore, output, Rig.peakMegabytes(process));
    Rig.require(output.matches("(?s).*\"updated\":[1-9].*"), "the run merged nothing: " + output);
    pause();
    return timed;
  }

  /** A run that outlasts the interval is followed by another at once, which finds nothing new. */
  private void pause() throws IOException, InterruptedException {
    awaitRun();
    Thread.sleep(500);
    signal("STOP");
  }

  private String awaitRun() throws IOException {
    StringBuilder output = new StringBuilder();
    for (String line = events.readLine(); line != null; line = events.readLine()) {
      output.append(line).append('\n');
      if (line.contains("\"run_completed\"")) {
        Rig.require(line.contains("\"exitCode\":0"), "a run failed: " + output);
        return output.toString();
      }
    }
    throw new IllegalStateException("the process ended: " + output);
  }

  private double cpuSeconds() {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1000.0;
  }

  private void signal(String name) throws IOException, InterruptedException {
    int exit = rig.command("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
    Rig.require(exit == 0, "the process has ended");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
