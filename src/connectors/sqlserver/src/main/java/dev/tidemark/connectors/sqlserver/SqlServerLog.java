package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The change tables of a database. They are read directly, since only they have the order of a
 * statement's changes.
 */
final class SqlServerLog implements ChangeLog {
  /** Azure's capture job runs every 20 seconds, and SQL Server's every 5. */
  private static final Duration START_PATIENCE = Duration.ofMinutes(1);

  private static final Duration START_POLL = Duration.ofMillis(500);

  private final JdbcSession session;
  private final CaptureJobStatus server;

  /** For questions that are asked while {@link #session} streams a change table. */
  private final JdbcSession second;

  SqlServerLog(ReadSpec read) {
    SqlServerDatabase database = SqlServerDatabase.of(read.connection());
    session = JdbcSession.toRead(database, read);
    second = JdbcSession.toRead(database, read);
    server = new CaptureJobStatus(session);
  }

  @Override
  public String name() {
    return "cdc";
  }

  @Override
  public CursorType type() {
    return CursorType.CDC_LSN;
  }

  @Override
  public List<Prerequisite> missingPrerequisites(List<ReadSpec> tables) {
    List<Prerequisite> needs = new ArrayList<>();
    if (session.number(
            "SELECT CAST(is_cdc_enabled AS int) FROM sys.databases WHERE name = DB_NAME()")
        == 0) {
      needs.add(
          Prerequisite.ofSql(
              "change data capture is off in the database", "EXEC sys.sp_cdc_enable_db"));
    }
    tables.forEach(table -> needs.addAll(new CapturePrerequisites(session, table).list()));
    return needs.stream().distinct().toList();
  }

  @Override
  public void satisfy(Prerequisite need) {
    need.statements().forEach(session::execute);
  }

  @Override
  public List<Problem> setupWarnings(ReadSpec table) {
    return new CapturePrerequisites(session, table).warnings();
  }

  /** A new instance is valid only once the capture job has seen it. */
  @Override
  public void awaitCapture(List<ReadSpec> tables, Consumer<Problem> warn) {
    long deadline = System.nanoTime() + START_PATIENCE.toNanos();
    boolean hasWarned = false;
    for (ReadSpec table : tables) {
      CaptureInstances captures = new CaptureInstances(session, table);
      while (!hasJobReached(captures) && System.nanoTime() - deadline < 0) {
        if (!hasWarned) {
          String what = "waiting up to a minute for the capture job to start on " + table.key();
          warn.accept(
              new Problem(ErrorCode.WAITING, what, table.place(), "none is needed if it starts"));
          hasWarned = true;
        }
        LockSupport.parkNanos(START_POLL.toNanos());
      }
      // In a quiet database, a running job can take five minutes to note its next position.
      if (!hasJobReached(captures)
          && (captures.start().isEmpty() || server.head().map(server::isStalledAt).orElse(true))) {
        throw new TidemarkException(
            ErrorCode.LOG_NOT_READY,
            "the capture job has not started on "
                + table.key()
                + ", and the transaction log keeps growing until it does",
            table.place(),
            "start SQL Server Agent and the database's capture job, and check that the user may"
                + " SELECT the table. To end the capture, run "
                + captures.disabling(captures.name()));
      }
    }
  }

  private boolean hasJobReached(CaptureInstances captures) {
    return captures
        .start()
        .flatMap(start -> server.head().filter(head -> !start.isAbove(head)))
        .isPresent();
  }

  @Override
  public List<String> undoStatements(ReadSpec table) {
    CaptureInstances captures = new CaptureInstances(session, table);
    return captures.isCaptured().orElse(false)
        ? List.of(captures.disabling(captures.name()))
        : List.of();
  }

  @Override
  public List<String> key(ReadSpec table) {
    return TableSource.primaryKey(session, TSql.name(table).sql());
  }

  private CursorValue head(ReadSpec table) {
    String what =
        "the capture job of " + Problem.quote(table.connection().name()) + " has not run yet";
    String fix = "start SQL Server Agent and the database's capture job, then run again";
    return server
        .head()
        .orElseThrow(
            () -> new TidemarkException(ErrorCode.LOG_NOT_READY, what, table.place(), fix));
  }

  /** The change tables trail their tables, so the snapshot has seen all up to their end. */
  @Override
  public LogCheckpoint checkpointBeforeSnapshot(ReadSpec table) {
    CursorValue head = head(table);
    CaptureInstances captures = new CaptureInstances(session, table);
    return new LogCheckpoint(
        requireNonNull(CursorValue.max(head, captures.own().first().justBelow())),
        SqlServerSource.now(session).toInstant(),
        new CaptureGapDetector(session, table, captures, head).memory());
  }

  @Override
  public CursorValue read(List<? extends ChangeConsumer> followers, Runnable alive) {
    CursorValue end = head(followers.get(0).table());
    ZoneOffset offset = SqlServerSource.now(session).getOffset();
    boolean isStalled = server.isStalledAt(end);
    for (ChangeConsumer follower : followers) {
      try {
        read(follower, end, offset, alive);
      } catch (TidemarkException e) {
        if (e.problem().code() == ErrorCode.UNAVAILABLE
            || e.problem().code() == ErrorCode.CANCELLED) {
          throw e;
        }
        follower.fail(e.problem());
      }
      if (isStalled) {
        String what =
            Strings.format(
                "the capture job has noted nothing for %s minutes, so %s may have newer changes",
                CaptureJobStatus.STALLED.toMinutes(), follower.table().key());
        String fix = "check that SQL Server Agent and the database's capture job are running";
        follower.warn(ChangeLogSupport.notInLog(follower.table(), "job", what, fix));
      }
    }
    return end;
  }

  private void read(ChangeConsumer follower, CursorValue end, ZoneOffset offset, Runnable alive) {
    CaptureInstances captures = new CaptureInstances(session, follower.table());
    CaptureGapDetector continuity =
        new CaptureGapDetector(session, follower.table(), captures, end);
    List<CaptureInstances.Instance> instances = continuity.instancesAfter(follower.checkpoint());
    continuity.checkDdl(follower);
    String memory = continuity.memory();
    CursorValue after = follower.checkpoint().position();
    for (CaptureInstances.Instance instance : instances) {
      CursorValue last =
          instance.equals(captures.own())
              ? end
              : Collections.min(List.of(end, captures.own().first().justBelow()));
      if (last.isAbove(after)) {
        CursorValue from = after;
        // A cleanup moves the lowest position before it deletes a row.
        Runnable requireWhole =
            () -> new CaptureInstances(second, follower.table()).require(instance.name(), from);
        List<CatalogColumn> captured =
            captures.capturedAmong(continuity.columns(), instance.name());
        new ChangeTableReader(session, follower, instance, captured, offset, requireWhole)
            .read(after, last, alive);
        after = last;
      }
    }
    follower.updateContext(memory);
  }

  @Override
  public ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint mark) {
    CursorValue head = head(table);
    if (mark == null) {
      return new ReplicationLag(head, null, null, null, null, null);
    }
    CaptureInstances captures = new CaptureInstances(session, table);
    try {
      new CaptureGapDetector(session, table, captures, head).instancesAfter(mark);
    } catch (TidemarkException e) {
      return new ReplicationLag(head, null, null, null, null, e.problem());
    }
    String oldestUnread =
        Strings.format(
            "(SELECT MIN(%1$s) FROM %2$s WHERE %1$s > %3$s)",
            ChangeTableReader.COMMIT, captures.own().table(), mark.position());
    Duration lag = server.ageOf(oldestUnread).orElse(Duration.ZERO);
    return new ReplicationLag(head, null, lag, null, null, null);
  }

  @Override
  public void close() {
    second.close();
    session.close();
  }
}
