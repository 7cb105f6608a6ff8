package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * Streams the messages of a slot. Unlike the driver's stream, it never acknowledges a position.
 *
 * <p>A status request is always outstanding, so a read never blocks for long.
 */
final class WalStream implements AutoCloseable {
  /** The header has a type, the data's start position, the log's end position and a time. */
  static final int HEADER_BYTES = 25;

  /** A status has a type, the written, flushed and applied positions, a time and a reply flag. */
  private static final int STATUS_BYTES = 34;

  private static final Duration PAUSE = Duration.ofMillis(2);
  private static final int PAUSES_BEFORE_NUDGE = 50;

  private final JdbcSession replication;
  private final JdbcSession ordinary;
  private final Runnable heartbeat;
  private @Nullable CopyDual copy;
  private int process;
  private String slot = "";
  private long sent;
  private int pauses;

  /** The wait since the server last made progress. */
  private PollingWait stall = new PollingWait(this::stalled);

  WalStream(JdbcSession replication, JdbcSession ordinary, Runnable heartbeat) {
    this.replication = replication;
    this.ordinary = ordinary;
    this.heartbeat = heartbeat;
  }

  void start(String slot, CursorValue from, Set<String> publications) {
    this.slot = slot;
    String command =
        Strings.format(
            "START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names %s)",
            Identifiers.quote(slot), from, Identifiers.literal(Identifiers.quoteAll(publications)));
    PostgresSlot.whenFree(
        () -> {
          try {
            process = replication.connection().unwrap(PGConnection.class).getBackendPID();
            copy = open(replication, command);
            requestStatus(copy);
          } catch (SQLException e) {
            throw replication.explain(e);
          }
        });
  }

  static CopyDual open(JdbcSession replication, String command) throws SQLException {
    return replication.connection().unwrap(PGConnection.class).getCopyAPI().copyDual(command);
  }

  static byte[] receive(CopyDual copy) throws SQLException {
    byte[] message = copy.readFromCopy();
    if (message == null) {
      throw new SQLException("the server ended the stream", "08006");
    }
    return message;
  }

  /**
   * Returns the next {@code pgoutput} message, or null after a status that updates {@link #sent}.
   */
  @Nullable ByteBuffer next() {
    CopyDual open = requireNonNull(copy);
    try {
      byte[] message = receive(open);
      if (message[0] == 'w') {
        pauses = 0;
        return ByteBuffer.wrap(message).position(HEADER_BYTES);
      }
      long position = ByteBuffer.wrap(message).getLong(1);
      if (position != sent) {
        sent = position;
        stall = new PollingWait(this::stalled);
      }
      return null;
    } catch (SQLException e) {
      TidemarkException failure = replication.explain(e);
      if (failure.problem().code() == ErrorCode.UNAVAILABLE) {
        freeSlot();
      }
      throw failure;
    }
  }

  /** A server that has not noticed a lost connection would keep the slot from the next attempt. */
  private void freeSlot() {
    try {
      ordinary.rows(
          "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = "
              + Identifiers.literal(slot)
              + " AND active_pid = "
              + process);
    } catch (TidemarkException e) {
      System.getLogger(WalStream.class.getName())
          .log(System.Logger.Level.INFO, "the slot was not freed", e);
    }
  }

  /** Every transaction that committed before this position has been sent. */
  long sent() {
    return sent;
  }

  /** Asks the server for its status again. */
  void poll() {
    heartbeat.run();
    if (pauses++ > 0) {
      stall.pause(PAUSE);
    }
    // The log on disk may end in half a record, which is completed when something commits.
    if (pauses == PAUSES_BEFORE_NUDGE) {
      ordinary.execute("SELECT pg_current_xact_id()");
    }
    try {
      requestStatus(requireNonNull(copy));
    } catch (SQLException e) {
      throw replication.explain(e);
    }
  }

  /** Returns the notice for a server that answers but makes no progress. */
  private Problem stalled() {
    String standbys =
        ordinary.first("SELECT current_setting('synchronized_standby_slots', true)").orElse("");
    return standbys.isEmpty()
        ? new Problem(
            ErrorCode.WAITING,
            "reading the change log is waiting for the server, which is still at "
                + LogPositions.lsn(sent),
            "none is needed if it is decoding a large transaction; pg_stat_activity shows its work")
        : new Problem(
            ErrorCode.WAITING,
            "reading the change log is waiting for the server, which sends nothing that the"
                + " standbys of "
                + Problem.quote(standbys)
                + " do not have yet",
            "start those standbys, or take their slots out of synchronized_standby_slots");
  }

  /**
   * The flushed position stays zero, because it would acknowledge changes. The written position is
   * sent, because otherwise the server answers each request twice and the answers pile up.
   */
  private void requestStatus(CopyDual copy) throws SQLException {
    byte[] status = ByteBuffer.allocate(STATUS_BYTES).put((byte) 'r').putLong(sent).array();
    status[STATUS_BYTES - 1] = 1;
    copy.writeToCopy(status, 0, status.length);
    copy.flushCopy();
  }

  /** Aborts, because a normal close would first read everything that the server is sending. */
  @Override
  public void close() {
    replication.abort();
  }
}
