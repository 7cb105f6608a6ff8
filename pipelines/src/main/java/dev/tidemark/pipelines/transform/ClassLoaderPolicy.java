package dev.tidemark.pipelines.transform;

import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides in which class loader a worker runs a {@link WorkerFunction}. A runner whose workers load
 * every job's classes again, as Flink's do, provides one as a service. On other runners the
 * function is called directly.
 */
public interface ClassLoaderPolicy {
  Optional<ClassLoaderPolicy> INSTALLED =
      ServiceLoader.load(ClassLoaderPolicy.class, ClassLoaderPolicy.class.getClassLoader())
          .findFirst();

  /** Returns a function that gives the same results as {@code work}. */
  <A, R extends @Nullable Object> Function<A, R> adopt(WorkerFunction<A, R> work);
}
