package dev.tidemark.connectors.store;

import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one kind of object store. It is thread-safe, and fails as {@link FileStore} does.
 */
public interface ObjectClient {
  /** A larger object is uploaded in parts of this size. */
  int UPLOAD_PART_BYTES = 8 << 20;

  /**
   * Asks for one page of a listing.
   *
   * @param shallow whether to leave out the keys that have a slash after the prefix
   * @param from the key at which the listing starts, or null to start at the first key
   * @param token the token of the previous page, or null for the first page
   */
  record ListRequest(
      ObjectAddress prefix,
      boolean shallow,
      int most,
      @Nullable String from,
      @Nullable String token) {}

  /** One page of objects, sorted by key. The token is null on the last page. */
  record Page(List<StoredFile> files, @Nullable String token) {
    public Page {
      token = "".equals(token) ? null : token;
    }
  }

  /** An answer's body. {@code abort} drops it without reading what is left. */
  record Download(InputStream body, Closeable abort) {}

  Page list(ListRequest query) throws IOException;

  /** Reads at least one byte, up to but not including {@code to}. An empty version is any. */
  Download read(ObjectAddress object, String version, long from, long to) throws IOException;

  /**
   * Uploads in one request. With {@code ifAbsent}, an existing object is a FileChangedException.
   */
  void put(ObjectAddress object, byte[] contents, boolean ifAbsent) throws IOException;

  /** Uploads an object of any size, using a bounded amount of memory. */
  void uploadInParts(ObjectAddress object, InputStream contents, long size) throws IOException;

  /** Copies inside the store. */
  void copy(ObjectAddress from, long size, ObjectAddress to) throws IOException;

  /** Does nothing if there is no such object. */
  void delete(ObjectAddress object) throws IOException;

  /** A failure that another attempt may not meet. */
  static TidemarkException unavailable(ObjectAddress object, String why) {
    return new TidemarkException(
        ErrorCode.UNAVAILABLE,
        "cannot reach " + object + ": " + why,
        "check the network and the connection's 'endpoint', then run again");
  }

  /** A failure that every attempt would meet. */
  static TidemarkException refused(ObjectAddress object, String why, String fix) {
    return new TidemarkException(
        ErrorCode.CONNECTION_FAILED, "cannot use " + object + ": " + why, fix);
  }

  /** Whether an HTTP status asks for another attempt. */
  static boolean isTransient(int status) {
    return status == 408 || status == 429 || status == 499 || (status >= 500 && status != 501);
  }
}
