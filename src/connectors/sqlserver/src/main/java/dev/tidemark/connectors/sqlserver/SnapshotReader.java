package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split from a consistent snapshot, if the database keeps row versions. Otherwise the
 * read takes locks, and can miss or repeat a row that an update moves within the scanned index.
 */
final class SnapshotReader implements BatchReader {
  /**
   * The errors for what cannot be read under SNAPSHOT: another database that does not allow it, a
   * linked server, a memory-optimized table, and DDL in a procedure's transaction.
   */
  private static final Set<Integer> NO_SNAPSHOT = Set.of(3952, 7420, 41_332, 3964);

  private static final String ISOLATION_SETTINGS =
      "SELECT CAST(is_read_committed_snapshot_on AS int), snapshot_isolation_state FROM"
          + " sys.databases WHERE name = DB_NAME()";

  private final JdbcSession session;
  private final ReadSpec read;
  private final ScanRequest scan;
  private final Supplier<BatchReader> query;
  private @Nullable BatchReader rows;
  private boolean isUnderSnapshot;
  private boolean takesLocks;
  private boolean ended;

  /** {@code query} starts the read on the same session. */
  SnapshotReader(
      JdbcSession session, ReadSpec read, ScanRequest scan, Supplier<BatchReader> query) {
    this.session = session;
    this.read = read;
    this.scan = scan;
    this.query = query;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = rows == null ? first() : rows.next();
    ended = batch == null;
    return batch;
  }

  private @Nullable Batch first() {
    List<String> settings = session.rows(ISOLATION_SETTINGS).get(0);
    // A readable secondary always reads row versions.
    if (settings.get(0).equals("1") || TSql.isReadOnly(session)) {
      return start();
    }
    if (settings.get(1).equals("1")) {
      session.execute("SET TRANSACTION ISOLATION LEVEL SNAPSHOT");
      isUnderSnapshot = true;
      try {
        return start();
      } catch (TidemarkException e) {
        if (!(e.getCause() instanceof SQLException cause
            && NO_SNAPSHOT.contains(cause.getErrorCode()))) {
          throw e;
        }
        // The next statement opens a new connection, which is at READ COMMITTED.
        session.abort();
        isUnderSnapshot = false;
      }
    }
    takesLocks = true;
    return start();
  }

  private @Nullable Batch start() {
    rows = query.get();
    return rows.next();
  }

  /** Only a full read warns, because a cursor or the change log delivers a changed row later. */
  @Override
  public List<CountedWarning> warnings() {
    List<CountedWarning> warnings = new ArrayList<>(rows == null ? List.of() : rows.warnings());
    if (takesLocks && scan.range() == null && !read.sync().followsLog()) {
      String what =
          read.key()
              + " cannot be read under snapshot isolation, so a row that is updated during the read"
              + " can be missed or read twice";
      String fix =
          "have an administrator run ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON in each"
              + " database that it reads";
      Problem warning = new Problem(ErrorCode.UNSTABLE_READ, what, read.place(), fix);
      warnings.add(new CountedWarning(warning, "read", 1));
    }
    return warnings;
  }

  @Override
  public void close() {
    if (rows != null) {
      rows.close();
    }
    if (isUnderSnapshot && ended) {
      session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    } else if (isUnderSnapshot) {
      session.abort();
    }
  }
}
