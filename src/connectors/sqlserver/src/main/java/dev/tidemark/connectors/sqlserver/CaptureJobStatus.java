package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.Prerequisite;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;

/** Reads the server settings that affect change data capture, and the capture job's progress. */
record CaptureJobStatus(JdbcSession session) {
  /** The capture job records a position every five minutes, even when nothing changes. */
  static final Duration STALLED = Duration.ofMinutes(15);

  static final String UPDATE_SERVER = "update the server to SQL Server 2016 SP2 or later";

  private static final int FIRST_BUILD_OF_2016_SP2 = 5026;

  /** Returns the reasons why no table of this database should be captured now. */
  List<Prerequisite> obstacles() {
    ServerEdition edition = ServerEdition.of(session);
    if (edition == ServerEdition.EXPRESS || edition == ServerEdition.WAREHOUSE) {
      return List.of(
          Prerequisite.manual(
              "this edition of SQL Server has no change data capture",
              "set 'mode: incremental' with a cursor, or 'mode: full'"));
    }
    if (edition == ServerEdition.MANAGED) {
      return List.of();
    }
    if (isOlderThan2016Sp2()) {
      return List.of(
          Prerequisite.manual(
              "this version of SQL Server may not record the order of a statement's changes",
              UPDATE_SERVER));
    }
    // The Agent turns this setting on when it starts. A job may also be run by another scheduler.
    if (setting("Agent XPs").orElse(1L) == 0 && !isJobRunning()) {
      return List.of(
          Prerequisite.manual(
              "SQL Server Agent is not running, so a captured table would keep the transaction log"
                  + " growing until the disk is full",
              "start SQL Server Agent, and let it start with the server"));
    }
    return List.of();
  }

  private boolean isOlderThan2016Sp2() {
    String[] version =
        session
            .value("SELECT CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128))")
            .split("\\.", -1);
    return version[0].equals("13") && Integer.parseInt(version[2]) < FIRST_BUILD_OF_2016_SP2;
  }

  /** The most bytes that one statement may write to a captured column, if there is a limit. */
  Optional<Long> largestWrite() {
    return setting("max text repl size (B)")
        .filter(bytes -> bytes >= 0 && bytes < Integer.MAX_VALUE);
  }

  private Optional<Long> setting(String name) {
    return session
        .first(
            "SELECT CAST(value_in_use AS bigint) FROM sys.configurations WHERE name = "
                + TSql.text(name))
        .map(Long::valueOf);
  }

  /** The position up to which the capture job has filled the change tables, if it has ever run. */
  Optional<CursorValue> head() {
    return CaptureInstances.lsn(session, "sys.fn_cdc_get_max_lsn()");
  }

  private boolean isJobRunning() {
    return TSql.exists(session, "cdc.lsn_time_mapping")
        && head().filter(head -> !isStalledAt(head)).isPresent();
  }

  /** Whether the capture job should have moved on from this position by now. */
  boolean isStalledAt(CursorValue head) {
    return ageOf(head.toString()).filter(age -> age.compareTo(STALLED) > 0).isPresent();
  }

  /** How long ago the commit at a position happened. The position is an SQL expression. */
  Optional<Duration> ageOf(String position) {
    ZonedDateTime now = SqlServerSource.now(session);
    return commitTime(position).map(time -> Duration.between(time, now.toLocalDateTime()));
  }

  /** The time of the commit at a position, by the server's clock, if the server knows of one. */
  Optional<LocalDateTime> commitTime(String position) {
    return session
        .first(
            "SELECT CAST(CAST(tran_end_time AS datetime2(3)) AS varchar(40)) FROM"
                + " cdc.lsn_time_mapping WHERE start_lsn = "
                + position)
        .flatMap(DateTimes::parse)
        .map(DateTimes.Parsed::local);
  }
}
