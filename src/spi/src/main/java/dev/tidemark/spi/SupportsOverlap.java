package dev.tidemark.spi;

import dev.tidemark.spi.spec.ConnectionSpec;

/**
 * A connector whose entities may be planned on several threads, while earlier entities of the run
 * are still loading. Planning one entity must not slow down or mislead the planning of another.
 */
public interface SupportsOverlap {
  /**
   * Names the database or the folder that a connection reaches. An entity is not read until all
   * earlier writes under the same name are committed.
   */
  String storeName(ConnectionSpec connection);
}
