package dev.tidemark.state.jdbc;

import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps a lease on a server alive, from a thread of its own. */
final class LeaseRenewer {
  /** Well within the time after which a server or a firewall drops a silent connection. */
  static final int PERIOD_SECONDS = 15;

  private final ScheduledExecutorService executor =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "tidemark-lease");
            thread.setDaemon(true);
            return thread;
          });
  private @Nullable Future<?> renewing;

  void start(Runnable renewal) {
    renewing =
        executor.scheduleWithFixedDelay(renewal, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
  }

  void stop() {
    if (renewing != null) {
      renewing.cancel(false);
    }
    executor.shutdown();
  }
}
