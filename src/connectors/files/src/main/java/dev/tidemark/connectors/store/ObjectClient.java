package dev.tidemark.connectors.store;

import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.util.List;

/**
 * The requests of one kind of object store. It is thread-safe, and fails as {@link FileStore} does.
 */
public interface ObjectClient {
  /**
   * One page of a listing.
   *
   * @param shallow whether to leave out the keys that have a slash after the prefix
   * @param from a key before which nothing is wanted, or empty
   * @param token from the page before, or empty
   */
  record ListRequest(ObjectAddress prefix, boolean shallow, int most, String from, String token) {}

  /** Objects in order of key. The token is empty on the last page. */
  record Page(List<StoredFile> files, String token) {}

  /** An answer's body. {@code abort} drops it without reading what is left. */
  record Download(InputStream body, Closeable abort) {}

  Page list(ListRequest query) throws IOException;

  /** Reads at least one byte, up to but not including {@code to}. An empty version is any. */
  Download read(ObjectAddress object, String version, long from, long to) throws IOException;

  /** Uploads a file of any size, from its start, in bounded memory. */
  void upload(ObjectAddress object, FileChannel contents) throws IOException;

  boolean createIfAbsent(ObjectAddress object, byte[] contents) throws IOException;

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
