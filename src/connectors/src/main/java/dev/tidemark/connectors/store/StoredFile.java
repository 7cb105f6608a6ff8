package dev.tidemark.connectors.store;

import java.time.Instant;

/**
 * One file, as it was when it was listed.
 *
 * @param path as {@link Store} spells it
 * @param modified at the store's full precision
 * @param version an object's ETag or generation; empty where the store has none
 */
public record StoredFile(String path, long size, Instant modified, String version) {
  /** The last part of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
