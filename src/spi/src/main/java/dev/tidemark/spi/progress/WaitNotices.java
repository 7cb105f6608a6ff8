package dev.tidemark.spi.progress;

import dev.tidemark.spi.problem.Problem;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tells the user what a blocked call is waiting for. The blocked thread cannot say so itself, so a
 * connector takes the thread's listener before the call, and uses it from another thread.
 */
public final class WaitNotices {
  private static final ThreadLocal<Consumer<Problem>> LISTENER = new ThreadLocal<>();

  private WaitNotices() {}

  /** Does work on this thread, and passes the notices about its waits to the listener. */
  public static <T> T sendTo(Consumer<Problem> listener, Supplier<T> work) {
    Consumer<Problem> outer = LISTENER.get();
    LISTENER.set(listener);
    try {
      return work.get();
    } finally {
      if (outer == null) {
        LISTENER.remove();
      } else {
        LISTENER.set(outer);
      }
    }
  }

  /** The listener of this thread. Without one, notices go to the log. */
  public static Consumer<Problem> listener() {
    Consumer<Problem> listener = LISTENER.get();
    return listener == null ? WaitNotices::log : listener;
  }

  private static void log(Problem notice) {
    System.getLogger(WaitNotices.class.getName())
        .log(System.Logger.Level.WARNING, notice.toString());
  }
}
