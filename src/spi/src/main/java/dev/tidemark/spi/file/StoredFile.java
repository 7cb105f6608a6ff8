package dev.tidemark.spi.file;

import java.time.Instant;

/**
 * One file, as it was when it was listed.
 *
 * @param path as {@link FileStore} spells it
 * @param modified when its contents were written, at the store's full precision
 * @param version an object's ETag or generation; empty where the store has none
 * @param updated when it or its metadata last changed; {@code modified} where the store has only
 *     one time
 */
public record StoredFile(
    String path, long size, Instant modified, String version, Instant updated) {
  public StoredFile(String path, long size, Instant modified, String version) {
    this(path, size, modified, version, modified);
  }

  /** The last part of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
