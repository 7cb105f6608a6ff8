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
 * Reads the change tables of a database. They are read directly, because the CDC functions do not
 * return the order of the changes within a statement.
 */
final class SqlServerChangeLog implements ChangeLog {
  /** Azure's capture job runs every 20 seconds, and SQL Server's every 5. */
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

  private static final Duration START_POLL = Duration.ofMillis(500);

  private final JdbcSession session;
  private final CaptureJobStatus job;

  /** A second connection, for queries while {@link #session} streams a change table. */
  private final JdbcSession second;

  SqlServerChangeLog(ReadSpec read) {
    SqlServerDatabase database = SqlServerDatabase.of(read.connection());
    session = JdbcSession.toRead(database, read);
    second = JdbcSession.toRead(database, read);
    job = new CaptureJobStatus(session);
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
    List<Prerequisite> missing = new ArrayList<>();
    if (session.number(
            "SELECT CAST(is_cdc_enabled AS int) FROM sys.databases WHERE name = DB_NAME()")
        == 0) {
      missing.add(
          Prerequisite.ofSql(
              "change data capture is off in the database", "EXEC sys.sp_cdc_enable_db"));
    }
    tables.forEach(table -> missing.addAll(new CapturePrerequisites(session, table).list()));
    return missing.stream().distinct().toList();
  }

  @Override
  public void satisfy(Prerequisite prerequisite) {
    prerequisite.statements().forEach(session::execute);
  }

  @Override
  public List<Problem> setupWarnings(ReadSpec table) {
    return new CapturePrerequisites(session, table).warnings();
  }

  /** A new instance is valid only once the capture job has seen it. */
  @Override
  public void awaitCapture(List<ReadSpec> tables, Consumer<Problem> warn) {
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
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
          && (captures.start().isEmpty() || job.head().map(job::isStalledAt).orElse(true))) {
        throw new TidemarkException(
            ErrorCode.LOG_NOT_READY,
            "the capture job has not started on "
                + table.key()
                + ", and the transaction log keeps growing until it does",
            table.place(),
            "start SQL Server Agent and the database's capture job, and check that the user may"
                + " SELECT the table. To end the capture, run "
                + captures.disableStatement(captures.name()));
      }
    }
  }

  private boolean hasJobReached(CaptureInstances captures) {
    return captures
        .start()
        .flatMap(start -> job.head().filter(head -> !start.isAbove(head)))
        .isPresent();
  }

  @Override
  public List<String> undoStatements(ReadSpec table) {
    CaptureInstances captures = new CaptureInstances(session, table);
    return captures.isCaptured().orElse(false)
        ? List.of(captures.disableStatement(captures.name()))
        : List.of();
  }

  @Override
  public List<String> key(ReadSpec table) {
    return SqlServerTableSource.primaryKey(session, TSql.name(table).sql());
  }

  private CursorValue head(ReadSpec table) {
    String what =
        "the capture job of " + Problem.quote(table.connection().name()) + " has not run yet";
    String fix = "start SQL Server Agent and the database's capture job, then run again";
    return job.head()
        .orElseThrow(
            () -> new TidemarkException(ErrorCode.LOG_NOT_READY, what, table.place(), fix));
  }

  /** The change tables lag behind their tables, so the snapshot includes every change in them. */
  @Override
  public LogCheckpoint checkpointBeforeSnapshot(ReadSpec table) {
    CursorValue head = head(table);
    CaptureInstances captures = new CaptureInstances(session, table);
    return new LogCheckpoint(
        requireNonNull(CursorValue.max(head, captures.configured().first().justBelow())),
        SqlServerSource.now(session).toInstant(),
        new CaptureGapDetector(session, table, captures, head).checkpointContext());
  }

  @Override
  public CursorValue read(List<? extends ChangeConsumer> consumers, Runnable heartbeat) {
    CursorValue end = head(consumers.get(0).table());
    ZoneOffset offset = SqlServerSource.now(session).getOffset();
    boolean isStalled = job.isStalledAt(end);
    for (ChangeConsumer consumer : consumers) {
      try {
        read(consumer, end, offset, heartbeat);
      } catch (TidemarkException e) {
        if (e.problem().code() == ErrorCode.UNAVAILABLE
            || e.problem().code() == ErrorCode.CANCELLED) {
          throw e;
        }
        consumer.fail(e.problem());
      }
      if (isStalled) {
        String what =
            Strings.format(
                "the capture job has recorded nothing for %s minutes, so %s may have newer changes",
                CaptureJobStatus.STALLED.toMinutes(), consumer.table().key());
        String fix = "check that SQL Server Agent and the database's capture job are running";
        consumer.warn(ChangeLogSupport.notInLog(consumer.table(), "job", what, fix));
      }
    }
    return end;
  }

  private void read(
      ChangeConsumer consumer, CursorValue end, ZoneOffset offset, Runnable heartbeat) {
    CaptureInstances captures = new CaptureInstances(session, consumer.table());
    CaptureGapDetector gaps = new CaptureGapDetector(session, consumer.table(), captures, end);
    List<CaptureInstances.Instance> instances = gaps.instancesAfter(consumer.checkpoint());
    gaps.checkDdl(consumer);
    String context = gaps.checkpointContext();
    CursorValue after = consumer.checkpoint().position();
    for (CaptureInstances.Instance instance : instances) {
      CursorValue last =
          instance.equals(captures.configured())
              ? end
              : Collections.min(List.of(end, captures.configured().first().justBelow()));
      if (last.isAbove(after)) {
        CursorValue from = after;
        // The cleanup job raises the lowest position before it deletes any row.
        Runnable requireNotCleanedUp =
            () -> new CaptureInstances(second, consumer.table()).require(instance.name(), from);
        List<CatalogColumn> captured = captures.capturedAmong(gaps.columns(), instance.name());
        new ChangeTableReader(session, consumer, instance, captured, offset, requireNotCleanedUp)
            .read(after, last, heartbeat);
        after = last;
      }
    }
    consumer.updateContext(context);
  }

  @Override
  public ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint checkpoint) {
    CursorValue head = head(table);
    if (checkpoint == null) {
      return new ReplicationLag(head, null, null, null, null, null);
    }
    CaptureInstances captures = new CaptureInstances(session, table);
    try {
      new CaptureGapDetector(session, table, captures, head).instancesAfter(checkpoint);
    } catch (TidemarkException e) {
      return new ReplicationLag(head, null, null, null, null, e.problem());
    }
    String oldestUnread =
        Strings.format(
            "(SELECT MIN(%1$s) FROM %2$s WHERE %1$s > %3$s)",
            ChangeTableReader.COMMIT, captures.configured().table(), checkpoint.position());
    Duration lag = job.ageOf(oldestUnread).orElse(Duration.ZERO);
    return new ReplicationLag(head, null, lag, null, null, null);
  }

  @Override
  public void close() {
    second.close();
    session.close();
  }
}
