package dev.tidemark.spi.batch;

import dev.tidemark.spi.problem.CountedWarning;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stream of rows. */
public interface BatchReader extends AutoCloseable {
  /** The next rows, valid until the next call, or null after the last. */
  @Nullable Batch next();

  /** Warnings about the rows that were read. Call it after the last batch. */
  default List<CountedWarning> warnings() {
    return List.of();
  }

  /** The name of the file that the last batch is from, if the source has files. */
  default @Nullable String file() {
    return null;
  }

  /** The files that were left out because they have changed. Call it after the last batch. */
  default List<String> changedFiles() {
    return List.of();
  }

  default void forEach(Consumer<Batch> consumer) {
    for (Batch batch = next(); batch != null; batch = next()) {
      consumer.accept(batch);
    }
  }

  @Override
  void close();
}
