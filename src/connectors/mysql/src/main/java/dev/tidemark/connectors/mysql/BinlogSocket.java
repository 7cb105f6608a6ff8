package dev.tidemark.connectors.mysql;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * The socket of a binlog connection. The server sends what it has without pausing and then ends the
 * stream, so a long silence means that the connection is dead.
 */
final class BinlogSocket extends Socket {
  private static final Duration TICK = Duration.ofMillis(500);

  private final Duration maxSilence;
  private final Runnable whileWaiting;

  /** {@code whileWaiting} is called twice a second while nothing arrives. */
  BinlogSocket(Duration maxSilence, Runnable whileWaiting) throws SocketException {
    this.maxSilence = maxSilence;
    this.whileWaiting = whileWaiting;
    setSoTimeout((int) TICK.toMillis());
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        for (long left = maxSilence.dividedBy(TICK); left > 0; left--) {
          try {
            return in.read(bytes, offset, length);
          } catch (SocketTimeoutException stillSilent) {
            whileWaiting.run();
          }
        }
        // Closing TLS would otherwise wait for the server once more.
        BinlogSocket.this.close();
        throw new SocketException("the server sent nothing for " + maxSilence.toSeconds() + " s");
      }
    };
  }
}
