package dev.tidemark.state;

import dev.tidemark.spi.problem.TidemarkException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Keeps a lease alive, by renewing it regularly from a background thread. */
public final class LeaseRenewer {
  private final ScheduledExecutorService executor =
      Executors.newSingleThreadScheduledExecutor(LeaseRenewer::daemon);

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "tidemark-lease");
    thread.setDaemon(true);
    return thread;
  }

  /** Runs {@code renewal} after each period, until {@link #stop} is called. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void start(Duration period, Runnable renewal) {
    long millis = period.toMillis();
    executor.scheduleWithFixedDelay(renewal, millis, millis, TimeUnit.MILLISECONDS);
  }

  /** Cancels later renewals. A renewal that is running is not interrupted. */
  public void stop() {
    executor.shutdown();
  }

  /**
   * Renews or releases a lease. A failure is only logged: the lease expires, and no row is lost.
   */
  public static void attempt(Runnable action) {
    try {
      action.run();
    } catch (TidemarkException e) {
      System.getLogger(LeaseRenewer.class.getName())
          .log(System.Logger.Level.INFO, "the lease could not be renewed or released", e);
    }
  }
}
