package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.LogMemory;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.batch.Times;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Follower;
import dev.tidemark.core.log.Mark;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.log.Standing;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The change tables of a database. They are read directly, since only they have the order of a
 * statement's changes.
 */
final class SqlServerLog implements ChangeLog {
  /** The capture job notes a position every five minutes even when nothing happens. */
  private static final Duration STALLED = Duration.ofMinutes(15);

  /** What a mark remembers: nothing yet but its version. */
  private record Memory() {}

  private final Session session;

  SqlServerLog(ReadSpec read) {
    session = Session.toRead(SqlServerDatabase.of(read.connection()), read);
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
  public List<Need> needs(List<ReadSpec> tables) {
    List<Need> needs = new ArrayList<>();
    if (session.number(
            "SELECT CAST(is_cdc_enabled AS int) FROM sys.databases WHERE name = DB_NAME()")
        == 0) {
      needs.add(
          Need.ofSql("change data capture is off in the database", "EXEC sys.sp_cdc_enable_db"));
    }
    tables.forEach(table -> needs.addAll(new Captures(session, table).needs()));
    return needs.stream().distinct().toList();
  }

  @Override
  public void meet(Need need) {
    need.statements().forEach(session::execute);
  }

  @Override
  public List<String> undoing(ReadSpec table) {
    return new Captures(session, table).undoing();
  }

  @Override
  public List<String> key(ReadSpec table) {
    return TableSource.primaryKey(session, TSql.name(table.entity(), table.place()).sql());
  }

  private Optional<CursorValue> newest() {
    return Captures.lsn(session, "sys.fn_cdc_get_max_lsn()");
  }

  private CursorValue head(ReadSpec table) {
    return newest()
        .orElseThrow(
            () ->
                new TidemarkException(
                    Code.LOG_NOT_READY,
                    "the capture job of "
                        + Problem.show(table.connection().name())
                        + " has not run yet",
                    table.place(),
                    "start SQL Server Agent and the database's capture job, then run again"));
  }

  /** The change tables trail their tables, so the snapshot has seen all up to their end. */
  @Override
  public Mark begin(ReadSpec table) {
    CursorValue position =
        requireNonNull(
            CursorValue.max(head(table), new Captures(session, table).own().first().justBelow()));
    return new Mark(
        position, SqlServerSource.now(session).toInstant(), LogMemory.write(new Memory()));
  }

  @Override
  public CursorValue read(List<? extends Follower> followers, Runnable alive) {
    CursorValue end = head(followers.get(0).table());
    ZonedDateTime now = SqlServerSource.now(session);
    boolean isStalled =
        timeOf("start_lsn = " + end, now)
            .filter(time -> time.plus(STALLED).isBefore(now.toInstant()))
            .isPresent();
    for (Follower follower : followers) {
      try {
        LogMemory.read(follower.mark(), Memory.class);
        read(follower, end, now.getOffset(), alive);
      } catch (TidemarkException e) {
        if (e.problem().code() == Code.UNAVAILABLE || e.problem().code() == Code.CANCELLED) {
          throw e;
        }
        follower.fail(e.problem());
      }
      if (isStalled) {
        follower.remark(
            new Remark(
                new Problem(
                    Code.NOT_IN_LOG,
                    "the capture job has noted nothing for "
                        + STALLED.toMinutes()
                        + " minutes, so "
                        + follower.table().key()
                        + " may have newer changes",
                    follower.table().place(),
                    "check that SQL Server Agent and the database's capture job are running"),
                "job",
                1));
      }
    }
    return end;
  }

  private void read(Follower follower, CursorValue end, ZoneOffset offset, Runnable alive) {
    Captures captures = new Captures(session, follower.table());
    CursorValue after = follower.mark().position();
    for (Captures.Instance instance : captures.covering(after, end)) {
      CursorValue last =
          instance.equals(captures.own())
              ? end
              : Collections.min(List.of(end, captures.own().first().justBelow()));
      if (last.isAbove(after)) {
        CursorValue from = after;
        // A cleanup moves the lowest position before it deletes a row.
        new ChangeTable(
                session,
                follower,
                instance,
                offset,
                () -> {
                  try (Session other =
                      Session.toRead(
                          SqlServerDatabase.of(follower.table().connection()), follower.table())) {
                    new Captures(other, follower.table()).require(instance.name(), from);
                  }
                })
            .read(after, last, alive);
        after = last;
      }
    }
  }

  /**
   * When the first commit happened that meets a condition. The server notes that by its own clock.
   */
  private Optional<Instant> timeOf(String condition, ZonedDateTime now) {
    return session
        .first(
            "SELECT CAST(CAST(MIN(tran_end_time) AS datetime2(3)) AS varchar(40)) FROM"
                + " cdc.lsn_time_mapping WHERE "
                + condition)
        .flatMap(Times::parse)
        .map(moment -> moment.local().toInstant(now.getOffset()));
  }

  @Override
  public Standing standing(ReadSpec table, @Nullable Mark mark) {
    CursorValue head = head(table);
    if (mark == null) {
      return new Standing(head, null, null, null, null, null);
    }
    Captures captures = new Captures(session, table);
    try {
      captures.covering(mark.position(), head);
    } catch (TidemarkException e) {
      return new Standing(head, null, null, null, null, e.problem());
    }
    ZonedDateTime now = SqlServerSource.now(session);
    Duration lag =
        timeOf(
                "start_lsn = (SELECT MIN("
                    + ChangeTable.COMMIT
                    + ") FROM "
                    + captures.own().table()
                    + " WHERE "
                    + ChangeTable.COMMIT
                    + " > "
                    + mark.position()
                    + ")",
                now)
            .map(time -> Duration.between(time, now.toInstant()))
            .orElse(Duration.ZERO);
    return new Standing(head, null, lag, null, null, null);
  }

  @Override
  public void close() {
    session.close();
  }
}
