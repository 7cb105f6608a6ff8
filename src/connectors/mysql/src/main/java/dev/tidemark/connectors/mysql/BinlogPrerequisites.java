package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a server writes every change to its binlog, and that the account may read it. */
final class BinlogPrerequisites {
  /** The value that each setting must have, if the server has that setting. */
  private static final List<Map.Entry<String, String>> REQUIRED_SETTINGS =
      List.of(
          Map.entry("binlog_format", "ROW"),
          Map.entry("binlog_row_image", "FULL"),
          Map.entry("binlog_row_value_options", ""),
          Map.entry("binlog_transaction_compression", "OFF"),
          Map.entry("log_bin_compress", "OFF"));

  private static final String REMOVE_FILTERS =
      "remove binlog_do_db and binlog_ignore_db from the server's configuration";

  private final JdbcSession session;
  private final BinlogServerStatus server;
  private final Map<String, String> settings;

  BinlogPrerequisites(JdbcSession session) {
    this.session = session;
    server = new BinlogServerStatus(session);
    settings =
        session.pairs(
            "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE 'binlog%' OR Variable_name IN"
                + " ('log_bin', 'log_bin_compress', 'expire_logs_days', 'read_only',"
                + " 'innodb_read_only', 'log_slave_updates', 'log_replica_updates',"
                + " 'gtid_slave_pos', 'wsrep_on', 'lower_case_table_names')");
  }

  private boolean isOn(String setting) {
    return Set.of("ON", "1").contains(settings.getOrDefault(setting, "OFF"));
  }

  /** The prerequisites that the server does not meet, for tables in these schemas. */
  List<Prerequisite> missing(Set<String> schemas) {
    List<Prerequisite> missing = new ArrayList<>();
    if (isOn("innodb_read_only")) {
      return List.of(
          Prerequisite.manual(
              "the server has innodb_read_only on, as an Aurora reader has, so it logs no changes",
              "set 'host' to the server that takes the writes"));
    }
    if (!isOn("log_bin")) {
      missing.add(Prerequisite.manual("the binlog is off", fixOfLogBin()).losingChanges());
    }
    for (Map.Entry<String, String> required : REQUIRED_SETTINGS) {
      String value = settings.getOrDefault(required.getKey(), required.getValue());
      if (!value.equalsIgnoreCase(required.getValue())) {
        missing.add(Prerequisite.manual(required.getKey() + " is " + value, fixOf(required)));
      }
    }
    missing.addAll(missingOnReplica());
    Optional<List<String>> status =
        isOn("log_bin")
            ? OptionalQueries.ifAllowed(server::status)
            : Optional.of(List.of("", "", "", ""));
    if (status.isEmpty() || !mayRead()) {
      String account = MySqlGrants.account(session);
      missing.add(
          Prerequisite.ofSql(
              "the account " + account.replace("`", "") + " may not read the binlog",
              "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account));
    }
    for (String schema : schemas) {
      if (status.filter(row -> isFiltered(schema, row)).isPresent()) {
        String what = "the binlog leaves out the database " + Problem.quote(schema);
        missing.add(Prerequisite.manual(what, REMOVE_FILTERS + ", and restart it").losingChanges());
      }
    }
    return missing;
  }

  private boolean isRds() {
    return new AmazonRds(session).isInUse();
  }

  private String fixOfLogBin() {
    return isRds()
        ? "on RDS, turn on automated backups; on Aurora, set binlog_format to ROW in the cluster's"
            + " parameter group and reboot the writer"
        : "put log_bin in the server's configuration, and restart it";
  }

  private String fixOf(Map.Entry<String, String> required) {
    String fix =
        isRds()
            ? "set %s to '%s' in the parameter group of the RDS instance or the Aurora cluster,"
                + " reboot if the change is pending"
            : "run SET GLOBAL %s = '%s', put that in the server's configuration";
    return String.format(Locale.ROOT, fix, required.getKey(), required.getValue())
        + ", and have every writer connect again";
  }

  private boolean mayRead() {
    return session.column("SHOW GRANTS").stream()
        .anyMatch(
            grant ->
                grant.matches(
                    "(?s)GRANT .*(ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA)(?! ADMIN)).* ON"
                        + " \\*\\.\\* TO .*"));
  }

  private boolean isFiltered(String schema, List<String> status) {
    Predicate<String> isSame =
        "0".equals(settings.get("lower_case_table_names"))
            ? schema::equals
            : schema::equalsIgnoreCase;
    return status.get(2).isEmpty()
        ? Stream.of(status.get(3).split(",", -1)).anyMatch(isSame)
        : Stream.of(status.get(2).split(",", -1)).noneMatch(isSame);
  }

  private String replicaSetting() {
    return settings.containsKey("log_replica_updates")
        ? "log_replica_updates"
        : "log_slave_updates";
  }

  private List<Prerequisite> missingOnReplica() {
    if (isOn(replicaSetting())) {
      return List.of();
    }
    String what = " does not log what it applies, because " + replicaSetting() + " is OFF";
    String fix =
        "connect to the primary, or put "
            + replicaSetting()
            + " in this server's configuration and restart it";
    if (isOn("wsrep_on") || isApplying()) {
      return List.of(
          Prerequisite.manual("the server is a replica that" + what, fix).losingChanges());
    }
    if (!replicaStatus().isEmpty()) {
      fix += "; if it has been promoted, run RESET REPLICA ALL";
      return List.of(Prerequisite.manual("the server is a stopped replica that" + what, fix));
    }
    return isOn("read_only")
        ? List.of(Prerequisite.manual("the server is read-only like a replica, and" + what, fix))
        : List.of();
  }

  /** Whether replication is running. MariaDB shows this to every account. */
  private boolean isApplying() {
    return session.pairs("SHOW GLOBAL STATUS LIKE 'Slaves_running'").values().stream()
            .anyMatch(count -> !count.equals("0"))
        || (!isMariaDb() && replicaStatus().stream().flatMap(List::stream).anyMatch("Yes"::equals));
  }

  private boolean isMariaDb() {
    return settings.containsKey("gtid_slave_pos");
  }

  /** A row for each primary. MariaDB shows them only to an account with SLAVE MONITOR. */
  private List<List<String>> replicaStatus() {
    String statement =
        isMariaDb()
            ? "SHOW ALL SLAVES STATUS"
            : settings.containsKey("log_replica_updates")
                ? "SHOW REPLICA STATUS"
                : "SHOW SLAVE STATUS";
    return OptionalQueries.ifAllowed(() -> session.rows(statement)).orElse(List.of());
  }

  /**
   * How far MariaDB has applied replicated changes, if it does not log them. A change in this value
   * reveals replication that ran only between two runs.
   */
  @Nullable String replicatedPosition() {
    return isOn(replicaSetting()) ? null : settings.get("gtid_slave_pos");
  }

  /** How long the server keeps a binlog file. Empty if for ever, or if the setting is hidden. */
  Optional<Duration> retention() {
    if (isRds()) {
      return new AmazonRds(session).retention();
    }
    long seconds = Long.parseLong(settings.getOrDefault("binlog_expire_logs_seconds", "0"));
    double days = Double.parseDouble(settings.getOrDefault("expire_logs_days", "0"));
    return Optional.of(Duration.ofSeconds(seconds > 0 ? seconds : Math.round(days * 86_400)))
        .filter(kept -> !kept.isZero());
  }

  /** Warnings about settings that can lose changes although the binlog is readable. */
  List<Problem> warnings(FileLine place) {
    List<Problem> warnings = new ArrayList<>();
    if (isRds() && retention().filter(kept -> !kept.isZero()).isEmpty()) {
      warnings.add(
          new Problem(
              ErrorCode.NOT_IN_LOG,
              "RDS deletes the binlog within minutes unless 'binlog retention hours' is set, and"
                  + " this account sees no value for it",
              place,
              "have an administrator run " + AmazonRds.KEEP_A_WEEK));
    }
    if (OptionalQueries.ifAllowed(server::status)
        .filter(row -> !row.get(2).isEmpty() || !row.get(3).isEmpty())
        .isPresent()) {
      warnings.add(
          new Problem(
              ErrorCode.NOT_IN_LOG,
              "the server filters its binlog by database, so it leaves out a TRUNCATE or an ALTER"
                  + " TABLE from a session whose default database is filtered out",
              place,
              REMOVE_FILTERS + ", or start" + " such sessions in the table's own database"));
    }
    return warnings;
  }
}
