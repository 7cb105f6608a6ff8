package dev.tidemark.engine.backend;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Repeats work after a transient failure, as often as the party at fault allows. */
public final class Retries {

  private Retries() {}

  /** The work must be safe to repeat from its start. */
  public static <T> T get(ProgressListener listener, Supplier<T> work) {
    AtomicInteger attempts = new AtomicInteger();
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .withMaxRetries(-1)
            .handleIf(
                (T result, Throwable thrown) ->
                    thrown instanceof FailureContext.Failure fault
                        && fault.problem().code() == ErrorCode.UNAVAILABLE
                        && attempts.get() < fault.failureContext().retry().maxAttempts()
                        && !listener.isCancelled())
            .withDelayFn(
                context ->
                    context
                        .<FailureContext.Failure>getLastException()
                        .failureContext()
                        .retry()
                        .delayAfter(attempts.get()))
            .onRetryScheduled(
                event ->
                    listener.warn(
                        warning((FailureContext.Failure) event.getLastException(), attempts.get())))
            .build();
    return Failsafe.with(policy)
        .get(
            () -> {
              attempts.incrementAndGet();
              return WaitNotices.sendTo(listener::warn, work);
            });
  }

  /** The same, with any failure put down to one source or sink. */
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

  /** Works on a sink, through a new connection for each attempt. */
  public static <T> T onSink(
      Backends backends, ProgressListener listener, WriteSpec write, Function<Sink, T> work) {
    Supplier<T> attempt =
        () -> {
          try (Sink sink = backends.sink(write)) {
            return work.apply(sink);
          }
        };
    return get(listener, () -> FailureContext.of(write).get(attempt));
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

  private static Problem warning(FailureContext.Failure fault, int attempts) {
    return new Problem(
        ErrorCode.RETRYING,
        fault.problem().what()
            + "; attempt "
            + (attempts + 1)
            + " of "
            + fault.failureContext().retry().maxAttempts()
            + " follows",
        fault.problem().place(),
        "none is needed if it succeeds");
  }
}
