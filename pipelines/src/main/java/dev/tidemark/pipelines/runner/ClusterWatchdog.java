package dev.tidemark.pipelines.runner;

import dev.tidemark.engine.run.ClusterJobException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Waits for a job as long as its cluster answers. A runner's own client can wait for hours, or
 * forever, on a cluster that no longer answers.
 *
 * @param answers checks whether the cluster answers, and must return within seconds
 * @param patience how long the cluster may fail to answer
 */
public record ClusterWatchdog(BooleanSupplier answers, Duration patience) {
  /** Long enough for a master to restart. */
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final int CHECKS = 18;

  /** Flink compiles a pipeline by recursion, and a detached run can have thousands of steps. */
  private static final long STACK_BYTES = 256L << 20;

  /**
   * Runs {@code submission}, which blocks until the job ends, and passes on its result or failure.
   *
   * @param job names the job in an error
   */
  public <T> T await(String job, Supplier<T> submission) {
    FutureTask<T> task = new FutureTask<>(submission::get);
    Thread thread = new Thread(null, task, "tidemark-job", STACK_BYTES);
    thread.setDaemon(true);
    thread.start();
    try {
      long answered = System.nanoTime();
      while (System.nanoTime() - answered < patience.toNanos() || task.isDone()) {
        try {
          return task.get(patience.toNanos() / CHECKS, TimeUnit.NANOSECONDS);
        } catch (TimeoutException stillRunning) {
          answered = answers.getAsBoolean() ? System.nanoTime() : answered;
        }
      }
      throw ClusterJobException.lostContact(
          job, "the cluster has not answered for " + patience.toSeconds() + " s", null);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ClusterJobException.lostContact(job, "the launcher was interrupted", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e.getCause());
    } finally {
      task.cancel(true);
    }
  }
}
