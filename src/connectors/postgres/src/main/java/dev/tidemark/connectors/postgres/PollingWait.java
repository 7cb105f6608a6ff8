package dev.tidemark.connectors.postgres;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.WaitNotices;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Pauses between polls, and reports what it is waiting for after a few seconds. */
final class PollingWait {
  private static final Duration QUIET = Duration.ofSeconds(5);
  private static final Duration SLOW_PAUSE = Duration.ofMillis(200);

  private final Supplier<Problem> notice;
  private final long start = System.nanoTime();
  private boolean hasReported;

  PollingWait(Supplier<Problem> notice) {
    this.notice = notice;
  }

  /** Sleeps between two polls. After the notice it sleeps longer, to spare the server. */
  void pause(Duration pause) {
    if (!hasReported && System.nanoTime() - start > QUIET.toNanos()) {
      hasReported = true;
      WaitNotices.listener().accept(notice.get());
    }
    LockSupport.parkNanos((hasReported ? SLOW_PAUSE : pause).toNanos());
  }
}
