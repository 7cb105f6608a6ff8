package dev.tidemark.pipelines.job;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.WaitNotices;
import dev.tidemark.core.project.WriteSpec;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Repeats work after a transient failure, as often as the party at fault allows. */
public final class Retries {

  private Retries() {}

  /** The work must be safe to repeat from its start. */
  public static <T> T get(ProgressListener observer, Supplier<T> work) {
    AtomicInteger attempts = new AtomicInteger();
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .withMaxRetries(-1)
            .handleIf(
                (T result, Throwable thrown) ->
                    thrown instanceof FailureContext.Failure fault
                        && fault.problem().code() == ErrorCode.UNAVAILABLE
                        && attempts.get() < fault.party().retry().maxAttempts()
                        && !observer.isCancelled())
            .withDelayFn(
                context ->
                    context
                        .<FailureContext.Failure>getLastException()
                        .party()
                        .retry()
                        .delayAfter(attempts.get()))
            .onRetryScheduled(
                event ->
                    observer.warn(
                        warning((FailureContext.Failure) event.getLastException(), attempts.get())))
            .build();
    return Failsafe.with(policy)
        .get(
            () -> {
              attempts.incrementAndGet();
              return WaitNotices.sendTo(observer::warn, work);
            });
  }

  public static void run(ProgressListener observer, Runnable work) {
    get(
        observer,
        () -> {
          work.run();
          return true;
        });
  }

  /** Works on a sink, through a new connection for each attempt. */
  public static <T> T onSink(
      Backends backends, ProgressListener observer, WriteSpec write, Function<Sink, T> work) {
    Supplier<T> attempt =
        () -> {
          try (Sink sink = backends.sink(write)) {
            return work.apply(sink);
          }
        };
    return get(observer, () -> FailureContext.of(write).get(attempt));
  }

  public static void withSink(
      Backends backends, ProgressListener observer, WriteSpec write, Consumer<Sink> work) {
    onSink(
        backends,
        observer,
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
            + fault.party().retry().maxAttempts()
            + " follows",
        fault.problem().place(),
        "none is needed if it succeeds");
  }
}
