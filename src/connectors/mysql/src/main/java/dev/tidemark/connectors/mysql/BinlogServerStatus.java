package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/** Asks a server which binlog files it has, and where its binlog ends. */
record BinlogServerStatus(JdbcSession session) {
  /** Much longer than a commit takes to become visible after it is written to the binlog. */
  private static final Duration COMMIT_VISIBLE_AFTER = Duration.ofMillis(250);

  record BinlogFile(String name, long bytes) {}

  /** The file, offset, logged databases and ignored databases. MySQL 8.4 renamed the query. */
  List<String> status() {
    return OptionalQueries.unless(
            Set.of(OptionalQueries.SYNTAX_ERROR), () -> session.rows("SHOW MASTER STATUS"))
        .orElseGet(() -> session.rows("SHOW BINARY LOG STATUS"))
        .get(0);
  }

  static long fileNumber(String file) {
    return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
  }

  CursorValue head() {
    List<String> status = status();
    return LogPositions.binlog(fileNumber(status.get(0)), Long.parseLong(status.get(1)));
  }

  /** A recent position, such that a new query sees every transaction before it. */
  CursorValue visibleHead() {
    if (session.first("SELECT version()").orElseThrow().contains("MariaDB")) {
      Map<String, String> snapshot =
          session.transaction(
              "START TRANSACTION WITH CONSISTENT SNAPSHOT",
              () -> session.pairs("SHOW STATUS LIKE 'Binlog_snapshot_%'"));
      return LogPositions.binlog(
          fileNumber(requireNonNull(snapshot.get("Binlog_snapshot_file"))),
          Long.parseLong(requireNonNull(snapshot.get("Binlog_snapshot_position"))));
    }
    // MySQL cannot report such a position. A commit becomes visible shortly after it is logged, or
    // when a semisynchronous replica has acknowledged it.
    CursorValue head = head();
    do {
      LockSupport.parkNanos(COMMIT_VISIBLE_AFTER.toNanos());
    } while (session
        .pairs("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%_wait_sessions'")
        .values()
        .stream()
        .anyMatch(count -> !count.equals("0")));
    return head;
  }

  /** The files that the server still has, by number. */
  NavigableMap<Long, BinlogFile> files() {
    NavigableMap<Long, BinlogFile> files = new TreeMap<>();
    session
        .pairs("SHOW BINARY LOGS")
        .forEach(
            (name, bytes) ->
                files.put(fileNumber(name), new BinlogFile(name, Long.parseLong(bytes))));
    return files;
  }
}
