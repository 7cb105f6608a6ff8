package dev.tidemark.connectors.store;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Makes one request for each of many objects, several at a time. */
final class ParallelRequests {
  private static final int AT_ONCE = 8;

  interface Request<T> {
    void make(T item) throws IOException;
  }

  private ParallelRequests() {}

  /** Starts no more once one has failed, and returns only when none is under way. */
  static <T> void forEach(List<T> items, Request<T> request) throws IOException {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      CompletableFuture.allOf(
              items.stream()
                  .map(
                      item ->
                          CompletableFuture.runAsync(
                              () -> {
                                try {
                                  if (failure.get() == null) {
                                    request.make(item);
                                  }
                                } catch (IOException | RuntimeException e) {
                                  failure.compareAndSet(null, e);
                                }
                              },
                              threads))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      threads.shutdown();
    }
    if (failure.get() instanceof IOException e) {
      throw e;
    } else if (failure.get() instanceof RuntimeException e) {
      throw e;
    }
  }
}
