package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.LogPositions;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** What a server says of its binlog. */
record BinlogServer(Session session) {
  private static final int MAY_NOT = 1227;
  private static final int SYNTAX = 1064;

  /** Far longer than a commit takes to be seen once it is in the binlog. */
  private static final Duration GRACE = Duration.ofMillis(250);

  /** The value that each setting must have, where a server has that setting. */
  private static final List<Map.Entry<String, String>> SETTINGS =
      List.of(
          Map.entry("binlog_format", "ROW"),
          Map.entry("binlog_row_image", "FULL"),
          Map.entry("binlog_row_value_options", ""),
          Map.entry("binlog_transaction_compression", "OFF"),
          Map.entry("log_bin_compress", "OFF"));

  /** A file of the binlog. */
  record Kept(String name, long bytes) {}

  private Map<String, String> settings() {
    return session.pairs(
        "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE 'binlog%' OR Variable_name IN ('log_bin',"
            + " 'log_bin_compress', 'expire_logs_days', 'read_only', 'log_slave_updates',"
            + " 'log_replica_updates')");
  }

  List<Need> needs(Set<String> schemas) {
    Map<String, String> settings = settings();
    List<Need> needs = new ArrayList<>();
    boolean isOn = "ON".equals(settings.get("log_bin"));
    if (!isOn) {
      needs.add(
          Need.byHand(
              "the binlog is off", "put log_bin in the server's configuration, and restart it"));
    }
    for (Map.Entry<String, String> wanted : SETTINGS) {
      String value = settings.getOrDefault(wanted.getKey(), wanted.getValue());
      if (!value.equalsIgnoreCase(wanted.getValue())) {
        needs.add(
            Need.byHand(
                wanted.getKey() + " is " + value,
                "run SET GLOBAL "
                    + wanted.getKey()
                    + " = '"
                    + wanted.getValue()
                    + "', put that in the server's configuration, and have every writer connect"
                    + " again"));
      }
    }
    if ("ON".equals(settings.get("read_only"))
        && "OFF"
            .equals(
                settings.getOrDefault("log_replica_updates", settings.get("log_slave_updates")))) {
      needs.add(
          Need.byHand(
              "the server is read-only, and does not log what it replicates",
              "connect to the primary, or turn on log_slave_updates"));
    }
    boolean mayRead =
        session.column("SHOW GRANTS").stream()
            .anyMatch(
                grant ->
                    grant.matches(
                        "(?s)GRANT .*(ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA)(?! ADMIN)).* ON"
                            + " \\*\\.\\* TO .*"));
    Optional<List<String>> status =
        isOn ? ifAllowed(this::status) : Optional.of(List.of("", "", "", ""));
    if (!mayRead || status.isEmpty()) {
      String user = session.first("SELECT CURRENT_USER()").orElseThrow();
      int at = user.lastIndexOf('@');
      needs.add(
          Need.ofSql(
              "the account " + user + " may not read the binlog",
              "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "
                  + MySqlDialect.backticks(user.substring(0, at))
                  + "@"
                  + MySqlDialect.backticks(user.substring(at + 1))));
    }
    status.ifPresent(
        row ->
            schemas.stream()
                .filter(
                    schema ->
                        row.get(2).isEmpty()
                            ? List.of(row.get(3).split(",", -1)).contains(schema)
                            : !List.of(row.get(2).split(",", -1)).contains(schema))
                .forEach(
                    schema ->
                        needs.add(
                            Need.byHand(
                                "the binlog leaves out the database " + Problem.show(schema),
                                "change binlog_do_db or binlog_ignore_db, and restart the"
                                    + " server"))));
    return needs;
  }

  private static <T> Optional<T> ifAllowed(Supplier<T> question) {
    return unless(MAY_NOT, question);
  }

  private static <T> Optional<T> unless(int error, Supplier<T> question) {
    try {
      return Optional.of(question.get());
    } catch (TidemarkException e) {
      if (e.getCause() instanceof SQLException cause && cause.getErrorCode() == error) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * The file, the offset, and the databases that are logged and ignored. MySQL 8.4 renamed the
   * statement.
   */
  private List<String> status() {
    return unless(SYNTAX, () -> session.rows("SHOW MASTER STATUS"))
        .orElseGet(() -> session.rows("SHOW BINARY LOG STATUS"))
        .get(0);
  }

  static long numberOf(String file) {
    return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
  }

  CursorValue head() {
    List<String> status = status();
    return LogPositions.binlog(numberOf(status.get(0)), Long.parseLong(status.get(1)));
  }

  /** A position near the end, before which every transaction is seen by a new query. */
  CursorValue visibleHead() {
    if (session.first("SELECT version()").orElseThrow().contains("MariaDB")) {
      Map<String, String> snapshot =
          session.transaction(
              "START TRANSACTION WITH CONSISTENT SNAPSHOT",
              () -> session.pairs("SHOW STATUS LIKE 'Binlog_snapshot_%'"));
      return LogPositions.binlog(
          numberOf(requireNonNull(snapshot.get("Binlog_snapshot_file"))),
          Long.parseLong(requireNonNull(snapshot.get("Binlog_snapshot_position"))));
    }
    // MySQL cannot tell. A commit is seen a moment after it is logged, or once a semisynchronous
    // replica has answered.
    CursorValue head = head();
    do {
      LockSupport.parkNanos(GRACE.toNanos());
    } while (session
        .pairs("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%_wait_sessions'")
        .values()
        .stream()
        .anyMatch(count -> !count.equals("0")));
    return head;
  }

  /** By number. */
  NavigableMap<Long, Kept> files() {
    NavigableMap<Long, Kept> files = new TreeMap<>();
    session
        .pairs("SHOW BINARY LOGS")
        .forEach((name, bytes) -> files.put(numberOf(name), new Kept(name, Long.parseLong(bytes))));
    return files;
  }

  /** For how long it keeps a file; nothing if for ever. */
  Optional<Duration> retention() {
    Map<String, String> settings = settings();
    long seconds = Long.parseLong(settings.getOrDefault("binlog_expire_logs_seconds", "0"));
    double days = Double.parseDouble(settings.getOrDefault("expire_logs_days", "0"));
    return Optional.of(Duration.ofSeconds(seconds > 0 ? seconds : Math.round(days * 86_400)))
        .filter(kept -> !kept.isZero());
  }
}
