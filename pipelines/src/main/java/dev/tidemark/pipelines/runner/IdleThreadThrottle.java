package dev.tidemark.pipelines.runner;

import java.lang.reflect.Field;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.sdk.PipelineResult;

/**
 * Keeps DirectRunner from spinning a core while a step takes long. Its scheduler is a task that
 * puts itself back in the workers' queue, so it runs without a pause on any idle thread. With all
 * threads but one napping, it still does between steps, and waits its turn during one.
 */
final class IdleThreadThrottle {
  private static final long NAP_NANOS = 5_000_000;

  private IdleThreadThrottle() {}

  /**
   * The runner has no setting for this. If its fields ever change, it only spins again; the result
   * says which.
   */
  static boolean start(PipelineResult running, int threads) {
    try {
      Executor workers = (Executor) field(field(running, "executor"), "executorService");
      for (int i = 1; i < threads; i++) {
        queue(workers);
      }
      return true;
    } catch (ReflectiveOperationException | ClassCastException changed) {
      return false;
    }
  }

  private static void queue(Executor workers) {
    try {
      workers.execute(
          () -> {
            LockSupport.parkNanos(NAP_NANOS);
            queue(workers);
          });
    } catch (RejectedExecutionException ended) {
      // The job is over.
    }
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
