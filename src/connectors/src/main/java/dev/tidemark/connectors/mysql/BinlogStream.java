package dev.tidemark.connectors.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tidemark.connectors.jdbc.Servers;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.Secret;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.Arrays;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The events of a binlog, as bytes. The library signs in and frames them; its decoders would lose
 * negative times and zero dates.
 */
record BinlogStream(MySqlDatabase database, Session session) {
  static final int HEADER_BYTES = 19;

  private static final int LENGTH_AT = 9;
  private static final int CANNOT_READ = 1236;

  /** Takes each event, from its header on. */
  interface Listener {
    /** Whether it wants another. */
    boolean accept(ByteBuffer event);
  }

  /** The server has no such place in its binlog. */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unreadable(String why) {
      super(why);
    }
  }

  /** Returns once the listener has had enough, and throws if the stream ends before that. */
  void read(String file, long offset, Listener listener) {
    BinaryLogClient client = client();
    client.setBinlogFilename(file);
    client.setBinlogPosition(offset);
    Framer framer = new Framer(listener);
    client.setEventDeserializer(framer);
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient from, Exception e) {
            framer.end(e);
          }
        });
    try {
      client.connect();
    } catch (IOException e) {
      framer.end(e);
    }
    Exception failure = framer.failure;
    if (failure instanceof RuntimeException own) {
      throw own;
    }
    if (failure instanceof ServerException refusal && refusal.getErrorCode() == CANNOT_READ) {
      throw new Unreadable(String.valueOf(refusal.getMessage()));
    }
    if (!framer.isDone) {
      String reason =
          failure == null
              ? "the binlog ended early"
              : "the binlog's connection failed: " + failure.getMessage();
      throw session.explain(
          new SQLException(
              reason,
              failure instanceof AuthenticationException || failure instanceof SSLException
                  ? "28000"
                  : "08S01",
              failure));
    }
  }

  private BinaryLogClient client() {
    Options options = database.spec().options();
    Secret password = database.spec().password();
    BinaryLogClient client =
        new BinaryLogClient(
            options.get(Servers.HOST),
            database.port(),
            database.user(),
            password == null ? "" : password.reveal());
    // A reader that does not wait for more has no server id, and so cannot displace a replica.
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setMariaDbSlaveCapability(4);
    client.setConnectTimeout(options.get(Servers.CONNECT_TIMEOUT) * 1000L);
    boolean isEncrypted = !session.pairs("SHOW SESSION STATUS LIKE 'Ssl_cipher'").containsValue("");
    client.setSSLMode(
        switch (options.get(Servers.SSL_MODE)) {
          case "verify-full" -> SSLMode.VERIFY_IDENTITY;
          case "verify-ca" -> SSLMode.VERIFY_CA;
          default -> isEncrypted ? SSLMode.REQUIRED : SSLMode.DISABLED;
        });
    return client;
  }

  /**
   * The client would log a failure and go on to the next event, so this ends the stream instead.
   */
  private static final class Framer extends EventDeserializer {
    private final Listener listener;
    private final Event passed;
    private boolean isDone;
    private @Nullable Exception failure;

    Framer(Listener listener) {
      this.listener = listener;
      EventHeaderV4 header = new EventHeaderV4();
      header.setEventType(EventType.UNKNOWN);
      passed = new Event(header, null);
    }

    @Override
    public @Nullable Event nextEvent(com.github.shyiko.mysql.binlog.io.ByteArrayInputStream in) {
      try {
        byte[] header = in.read(HEADER_BYTES);
        byte[] event =
            Arrays.copyOf(
                header, ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(LENGTH_AT));
        in.fill(event, HEADER_BYTES, event.length - HEADER_BYTES);
        isDone = !listener.accept(ByteBuffer.wrap(event).order(ByteOrder.LITTLE_ENDIAN));
        return isDone ? null : passed;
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
