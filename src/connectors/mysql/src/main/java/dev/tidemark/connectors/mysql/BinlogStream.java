package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.Arrays;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Streams the events of a binlog as bytes. The binlog library only signs in and frames them. Its
 * row decoders are slower than ours, and get negative times and dates before 1583 wrong. Its table
 * map parser fails on compressed columns, and on enums with different character sets.
 */
record BinlogStream(MySqlDatabase database, JdbcSession session) {
  static final int HEADER_BYTES = 19;

  private static final int LENGTH_AT = 9;
  private static final int CANNOT_READ = 1236;

  /** Receives each event, including its header. */
  interface Listener {
    /** Returns whether to read another event. */
    boolean accept(ByteBuffer event);

    /** Is called while the server is silent, and throws if the run was stopped. */
    void keepAlive();
  }

  /** The server's binlog does not have the requested position. */
  static final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnreadableException(String why) {
      super(why);
    }
  }

  /** Reads until the listener wants no more events. Throws if the stream ends before that. */
  void read(String file, long offset, Listener listener) {
    BinaryLogClient client = client();
    client.setBinlogFilename(file);
    client.setBinlogPosition(offset);
    RawEventReader framer = new RawEventReader(listener);
    client.setEventDeserializer(framer);
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient from, Exception e) {
            framer.end(e);
          }
        });
    try (Socket socket =
        new BinlogSocket(database.timeouts().silenceLimit(), listener::keepAlive)) {
      client.setSocketFactory(() -> socket);
      client.connect();
    } catch (IOException e) {
      framer.end(e);
    }
    Exception failure = framer.failure;
    if (failure instanceof RuntimeException own) {
      throw own;
    }
    if (failure instanceof ServerException refusal && refusal.getErrorCode() == CANNOT_READ) {
      throw new UnreadableException(String.valueOf(refusal.getMessage()));
    }
    if (failure == null && !framer.isDone) {
      throw session.explain(new SQLException("the binlog ended early", "08S01"));
    }
    if (failure != null) {
      throw explain(failure);
    }
  }

  private TidemarkException explain(Exception failure) {
    // The library wraps the cause of a failure to connect.
    Throwable cause =
        failure.getClass() == IOException.class
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    String reason = "the binlog's connection failed: " + cause.getMessage();
    boolean isRefused =
        cause instanceof AuthenticationException
            || (cause instanceof SSLHandshakeException
                && !(cause.getCause() instanceof IOException));
    if (!isRefused) {
      return session.explain(new SQLException(reason, "08S01", failure));
    }
    String state = cause instanceof AuthenticationException ? "28000" : "HY000";
    return new TidemarkException(database.connectFailure(new SQLException(reason, state)))
        .because(failure);
  }

  private BinaryLogClient client() {
    Options options = database.spec().options();
    Secret password = database.spec().password();
    BinaryLogClient client =
        new BinaryLogClient(
            options.get(ServerSettings.HOST),
            database.port(),
            database.user(),
            password == null ? "" : password.reveal());
    // A non-blocking reader has no server id, so it cannot disconnect a replica with the same id.
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setMariaDbSlaveCapability(4);
    client.setConnectTimeout(options.get(ServerSettings.CONNECT_TIMEOUT) * 1000L);
    MySqlTls tls = database.tls();
    if (tls.isRequired() || isSessionEncrypted()) {
      // In this mode the library refuses a server without TLS before it sends the password.
      client.setSSLMode(SSLMode.REQUIRED);
      client.setSslSocketFactory(socket -> tls.wrap(socket, options.get(ServerSettings.HOST)));
    }
    return client;
  }

  private boolean isSessionEncrypted() {
    try {
      return MySqlTls.isInUse(session.connection());
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  /** Passes events to a listener, and stops at a failure, which the library would only log. */
  private static final class RawEventReader extends EventDeserializer {
    private final Listener listener;
    private final Event placeholder;
    private boolean isDone;
    private @Nullable Exception failure;

    RawEventReader(Listener listener) {
      this.listener = listener;
      EventHeaderV4 header = new EventHeaderV4();
      header.setEventType(EventType.UNKNOWN);
      placeholder = new Event(header, null);
    }

    @Override
    public @Nullable Event nextEvent(ByteArrayInputStream in) {
      try {
        byte[] header = in.read(HEADER_BYTES);
        int length = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(LENGTH_AT);
        byte[] event = Arrays.copyOf(header, length);
        in.fill(event, HEADER_BYTES, event.length - HEADER_BYTES);
        isDone = !listener.accept(ByteBuffer.wrap(event).order(ByteOrder.LITTLE_ENDIAN));
        return isDone ? null : placeholder;
      } catch (IOException | RuntimeException e) {
        end(e);
        return null;
      }
    }

    void end(Exception e) {
      if (failure == null && !isDone) {
        failure = e;
      }
    }
  }
}
