package dev.tidemark.flink;

import dev.tidemark.pipelines.transform.ClassLoaderPolicy;
import dev.tidemark.pipelines.transform.WorkerFunction;
import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.util.FlinkUserCodeClassLoader;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs the work of every job in the task manager's {@link SharedClassLoader}.
 *
 * <p>Flink gives each job a new class loader, and expects Java to unload it afterwards. That cannot
 * happen once the class loader has started DuckDB or Arrow, whose native code holds on to their
 * classes for good. JDBC drivers and cloud clients hold on to it too. So the job's own class loader
 * runs only Beam, and never starts any of these.
 */
public final class SharedClassLoaderPolicy implements ClassLoaderPolicy {
  private final ClassLoader own = SharedClassLoaderPolicy.class.getClassLoader();
  private @Nullable ClassLoader shared;

  @Override
  public <A, R extends @Nullable Object> Function<A, R> adopt(WorkerFunction<A, R> work) {
    ClassLoader target = shared();
    if (target.equals(own)) {
      return work;
    }
    Function<A, R> adopted = copy(work, target);
    return argument -> {
      R result;
      TemporaryClassLoaderContext context = TemporaryClassLoaderContext.of(target);
      try (context) {
        result = adopted.apply(copy(argument, target));
      }
      return copy(result, own);
    };
  }

  /** An embedded cluster, or one with the jar in its lib folder, loads the classes only once. */
  private synchronized ClassLoader shared() {
    if (shared == null) {
      shared = own instanceof FlinkUserCodeClassLoader job ? SharedClassLoader.of(job) : own;
    }
    return shared;
  }

  private static <T extends @Nullable Object> T copy(T value, ClassLoader into) {
    try {
      return InstantiationUtil.deserializeObject(InstantiationUtil.serializeObject(value), into);
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("cannot pass a value between class loaders", e);
    }
  }
}
