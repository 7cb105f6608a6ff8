package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.job.WorkerEnvironment;
import java.io.Serializable;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The part of a pipeline step that uses a database, a file or a native library. A {@link
 * ClassLoaderPolicy} may copy it into another class loader. So its argument, its result and all
 * that it captures must be serializable, and it must not call Beam to emit an element or to count.
 */
public interface WorkerFunction<A, R extends @Nullable Object>
    extends Function<A, R>, Serializable {
  /** Returns the function to call instead of {@code work}. It can be called many times. */
  static <A, R extends @Nullable Object> Function<A, R> hosted(WorkerFunction<A, R> work) {
    Function<A, R> adopted =
        ClassLoaderPolicy.INSTALLED.map(policy -> policy.adopt(work)).orElse(work);
    return argument -> {
      try {
        R result = adopted.apply(argument);
        WorkerEnvironment.requireNotInterrupted();
        return result;
      } catch (CancellationException e) {
        // The exception takes the place of the flag, as an InterruptedException would.
        Thread.interrupted();
        throw e;
      }
    };
  }

  /** Calls {@code work} once. */
  static <A, R extends @Nullable Object> R call(A argument, WorkerFunction<A, R> work) {
    return hosted(work).apply(argument);
  }
}
