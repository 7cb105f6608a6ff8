package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.LogMemory;
import dev.tidemark.connectors.jdbc.LogReads;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.LogPositions;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Follower;
import dev.tidemark.core.log.Mark;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.log.Standing;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The binlog of a MySQL or MariaDB server. The server keeps no place for its readers. */
final class MySqlLog implements ChangeLog {
  private final ReadSpec read;
  private final MySqlDatabase database;
  private final Session session;
  private final BinlogServer server;

  MySqlLog(ReadSpec read) {
    this.read = read;
    database = new MySqlDatabase(read.connection(), false);
    session = Session.toRead(database, read);
    server = new BinlogServer(session);
  }

  @Override
  public String name() {
    return "binlog";
  }

  @Override
  public CursorType type() {
    return CursorType.BINLOG;
  }

  private LoggedTable table(ReadSpec table) {
    return new LoggedTable(session, table, database.database());
  }

  @Override
  public List<Need> needs(List<ReadSpec> tables) {
    List<LoggedTable> logged = tables.stream().map(this::table).toList();
    return Stream.concat(
            server.needs(logged.stream().map(LoggedTable::schema).collect(toSet())).stream(),
            logged.stream().flatMap(table -> table.needs().stream()))
        .toList();
  }

  @Override
  public void meet(Need need) {
    try (Session writing = Session.toRead(new MySqlDatabase(read.connection(), true), read)) {
      need.statements().forEach(writing::execute);
    }
  }

  @Override
  public List<String> undoing(ReadSpec table) {
    return List.of();
  }

  @Override
  public List<String> key(ReadSpec table) {
    return table(table).key();
  }

  @Override
  public Mark begin(ReadSpec table) {
    List<LoggedTable.Declared> columns = table(table).columns();
    CursorValue position = server.visibleHead();
    Instant time =
        Instant.EPOCH.plus(
            session.number("SELECT CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED)"),
            ChronoUnit.MICROS);
    BinlogPass probe = new BinlogPass(List.of(), position, position, () -> {});
    stream(position, probe);
    if (!columns.equals(table(table).columns())) {
      throw new TidemarkException(LogReads.altered(table));
    }
    return new Mark(position, time, LogMemory.write(new LoggedTable.Memory(probe.file(), columns)));
  }

  @Override
  public CursorValue read(List<? extends Follower> followers, Runnable alive) {
    ServerText text = new ServerText(session);
    List<BinlogFollower> tables = new ArrayList<>();
    followers.forEach(
        follower -> tables.add(new BinlogFollower(follower, table(follower.table()), text)));
    CursorValue end = server.head();
    NavigableMap<Long, BinlogServer.Kept> files = server.files();
    for (BinlogFollower table : tables) {
      table.requireUnaltered();
      gap(table.read(), table.position(), end, files.keySet()).ifPresent(table::fail);
    }
    List<BinlogFollower> live = tables.stream().filter(BinlogFollower::isLive).toList();
    live.stream()
        .map(BinlogFollower::position)
        .min(Comparator.naturalOrder())
        .ifPresent(
            start -> {
              BinlogPass pass = new BinlogPass(live, start, end, alive);
              try {
                stream(start, pass);
                live.stream()
                    .filter(BinlogFollower::isLive)
                    .forEach(table -> table.finish(pass.file()));
              } catch (BinlogStream.Unreadable e) {
                live.forEach(
                    table ->
                        table.stop(
                            "the server cannot give its binlog from "
                                + start
                                + ": "
                                + e.getMessage()));
              }
            });
    return end;
  }

  private void stream(CursorValue start, BinlogPass pass) {
    BinlogServer.Kept file = server.files().get(LogPositions.fileOf(start));
    if (file == null) {
      throw new BinlogStream.Unreadable("it has just been purged");
    }
    new BinlogStream(database, session).read(file.name(), LogPositions.offsetOf(start), pass);
  }

  private static Optional<Problem> gap(
      ReadSpec table, CursorValue position, CursorValue head, Set<Long> files) {
    if (position.isAbove(head)) {
      return Optional.of(
          ChangeLog.gap(
              table,
              "the binlog ends before the stored "
                  + position
                  + ": it was reset, or this is another server"));
    }
    return LongStream.rangeClosed(LogPositions.fileOf(position), LogPositions.fileOf(head))
        .filter(file -> !files.contains(file))
        .mapToObj(
            file -> ChangeLog.gap(table, "binlog file " + file + " was purged before it was read"))
        .findFirst();
  }

  @Override
  public Standing standing(ReadSpec table, @Nullable Mark mark) {
    CursorValue head = server.head();
    NavigableMap<Long, BinlogServer.Kept> files = server.files();
    ToLongFunction<Map<Long, BinlogServer.Kept>> bytes =
        some -> some.values().stream().mapToLong(BinlogServer.Kept::bytes).sum();
    Problem problem =
        mark == null ? null : gap(table, mark.position(), head, files.keySet()).orElse(null);
    Long lag =
        mark == null || problem != null
            ? null
            : Math.max(
                0,
                bytes.applyAsLong(files.tailMap(LogPositions.fileOf(mark.position())))
                    - LogPositions.offsetOf(mark.position()));
    return new Standing(
        head, lag, null, bytes.applyAsLong(files), server.retention().orElse(null), problem);
  }

  @Override
  public void close() {
    session.close();
  }
}
