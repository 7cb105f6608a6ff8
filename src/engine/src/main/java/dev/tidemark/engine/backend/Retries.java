package dev.tidemark.engine.backend;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Repeats work after a transient failure, by the retry policy of the source or sink that failed.
 */
public final class Retries {

  private Retries() {}

  /** Runs work with retries. The work must be safe to repeat from its start. */
  public static <T> T get(ProgressListener listener, Supplier<T> work) {
    AtomicInteger attempts = new AtomicInteger();
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .withMaxRetries(-1)
            .handleIf(thrown -> mayRetry(thrown, attempts.get()) && !listener.isCancelled())
            .withDelayFn(run -> settingsOf(run.getLastException()).delayAfter(attempts.get()))
            .onRetryScheduled(run -> warn(listener, run.getLastException(), attempts.get()))
            .build();
    CheckedSupplier<T> attempt =
        () -> {
          attempts.incrementAndGet();
          return WaitNotices.sendTo(listener::warn, work);
        };
    return Failsafe.with(policy).get(attempt);
  }

  /** Like {@link #get(ProgressListener, Supplier)}, and attributes failures to the context. */
  public static <T> T get(ProgressListener listener, FailureContext context, Supplier<T> work) {
    return get(listener, () -> context.get(work));
  }

  public static void run(ProgressListener listener, Runnable work) {
    get(
        listener,
        () -> {
          work.run();
          return true;
        });
  }

  /** Runs work on a sink. Each attempt opens a new connection. */
  public static <T> T onSink(
      Backends backends, ProgressListener listener, WriteSpec write, Function<Sink, T> work) {
    Supplier<T> attempt =
        () -> {
          try (Sink sink = backends.sink(write)) {
            return work.apply(sink);
          }
        };
    return get(listener, FailureContext.of(write), attempt);
  }

  public static void withSink(
      Backends backends, ProgressListener listener, WriteSpec write, Consumer<Sink> work) {
    onSink(
        backends,
        listener,
        write,
        sink -> {
          work.accept(sink);
          return true;
        });
  }

  /** The warning that another attempt follows, after {@code attempts} have failed. */
  public static Problem warning(Problem failure, int attempts, int maxAttempts) {
    String what =
        failure.what() + "; attempt " + (attempts + 1) + " of " + maxAttempts + " follows";
    return new Problem(ErrorCode.RETRYING, what, failure.place(), "none is needed if it succeeds");
  }

  private static void warn(ProgressListener listener, Throwable thrown, int attempts) {
    Problem problem = ((FailureContext.Failure) thrown).problem();
    listener.warn(warning(problem, attempts, settingsOf(thrown).maxAttempts()));
  }

  private static boolean mayRetry(Throwable thrown, int attempts) {
    return thrown instanceof FailureContext.Failure failure
        && failure.problem().code() == ErrorCode.UNAVAILABLE
        && attempts < settingsOf(failure).maxAttempts();
  }

  private static RetrySettings settingsOf(Throwable failure) {
    return ((FailureContext.Failure) failure).failureContext().retry();
  }
}
