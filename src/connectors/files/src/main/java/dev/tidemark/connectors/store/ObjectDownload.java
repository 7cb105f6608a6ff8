package dev.tidemark.connectors.store;

import dev.tidemark.spi.problem.Problem;
import java.io.IOException;
import java.io.InputStream;

/** Reads an object's body. Reports an early end or an I/O error as a temporary failure. */
final class ObjectDownload extends InputStream {
  private final ObjectAddress object;
  private final ObjectClient.Download download;
  private long remaining;

  ObjectDownload(ObjectAddress object, ObjectClient.Download download, long length) {
    this.object = object;
    this.download = download;
    remaining = length;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int start, int length) {
    if (remaining == 0) {
      return length == 0 ? 0 : -1;
    }
    try {
      int count = download.body().read(bytes, start, (int) Math.min(length, remaining));
      if (count < 0) {
        throw ObjectClient.unavailable(object, "the download ended " + remaining + " bytes early");
      }
      remaining -= count;
      return count;
    } catch (IOException e) {
      throw ObjectClient.unavailable(object, Problem.reason(e)).because(e);
    }
  }

  /** On Java 17, a gzip stream takes 0 to mean that no further member follows. */
  @Override
  public int available() {
    return (int) Math.min(remaining, 1);
  }

  @Override
  public void close() throws IOException {
    (remaining == 0 ? download.body() : download.abort()).close();
  }
}
