package dev.tidemark.connectors.jdbc;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketOption;
import java.util.Map;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * Makes sockets that tell a {@link ConnectionWatchdog} when they are blocked. A driver is given
 * this class's name, and must create its socket on the thread that connects.
 */
public final class WatchedSocketFactory extends SocketFactory {
  /** Keep-alive probes stop a firewall from dropping a connection during a long statement. */
  private static final Map<SocketOption<Integer>, Integer> KEEP_ALIVE =
      Map.of(
          ExtendedSocketOptions.TCP_KEEPIDLE, 30,
          ExtendedSocketOptions.TCP_KEEPINTERVAL, 15,
          ExtendedSocketOptions.TCP_KEEPCOUNT, 6);

  /** A write is cut into pieces, so that a slow but steady one shows its progress. */
  private static final int WRITE_BYTES = 1 << 18;

  /** Drivers ask for 8 or 16 kB at a time, and each call to the system has a fixed cost. */
  private static final int READ_BYTES = 1 << 17;

  @Override
  public Socket createSocket() throws IOException {
    ConnectionWatchdog watchdog = ConnectionWatchdog.connecting();
    Socket socket = watchdog == null ? new Socket() : new WatchedSocket(watchdog);
    socket.setKeepAlive(true);
    for (Map.Entry<SocketOption<Integer>, Integer> option : KEEP_ALIVE.entrySet()) {
      if (socket.supportedOptions().contains(option.getKey())) {
        socket.setOption(option.getKey(), option.getValue());
      }
    }
    return socket;
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return connect(new InetSocketAddress(host, port), null);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return connect(new InetSocketAddress(host, port), null);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return connect(new InetSocketAddress(host, port), new InetSocketAddress(local, localPort));
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return connect(new InetSocketAddress(host, port), new InetSocketAddress(local, localPort));
  }

  private Socket connect(InetSocketAddress server, @Nullable InetSocketAddress local)
      throws IOException {
    Socket socket = createSocket();
    socket.bind(local);
    socket.connect(server);
    return socket;
  }

  private static final class WatchedSocket extends Socket {
    private final ConnectionWatchdog watchdog;
    private @Nullable InputStream input;

    WatchedSocket(ConnectionWatchdog watchdog) {
      this.watchdog = watchdog;
      watchdog.closeOnDisconnect(this);
    }

    @Override
    public synchronized InputStream getInputStream() throws IOException {
      if (input == null) {
        input = new BufferedInputStream(watchedInput(), READ_BYTES);
      }
      return input;
    }

    private InputStream watchedInput() throws IOException {
      return new FilterInputStream(super.getInputStream()) {
        @Override
        public int read() throws IOException {
          byte[] one = new byte[1];
          return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          watchdog.callStarted();
          try {
            return in.read(bytes, offset, length);
          } finally {
            watchdog.callEnded();
          }
        }
      };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      return new FilterOutputStream(super.getOutputStream()) {
        @Override
        public void write(int one) throws IOException {
          write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          for (int done = 0; done < length; done += WRITE_BYTES) {
            watchdog.callStarted();
            try {
              out.write(bytes, offset + done, Math.min(WRITE_BYTES, length - done));
            } finally {
              watchdog.callEnded();
            }
          }
        }
      };
    }
  }
}
