package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.mysql.BinlogPositionTracker.EventBoundary;
import dev.tidemark.connectors.mysql.BinlogPositionTracker.StoredPosition;
import dev.tidemark.connectors.mysql.BinlogServerStatus.BinlogFile;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.LogPositions;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads changes from the binlog of MySQL or MariaDB, which stores no position for readers. */
final class MySqlChangeLog implements ChangeLog {
  private final ReadSpec read;
  private final MySqlDatabase database;
  private final JdbcSession session;
  private final BinlogServerStatus server;

  MySqlChangeLog(ReadSpec read) {
    this.read = read;
    database = new MySqlDatabase(read.connection(), false);
    session = JdbcSession.toRead(database, read);
    server = new BinlogServerStatus(session);
  }

  @Override
  public String name() {
    return "binlog";
  }

  @Override
  public CursorType type() {
    return CursorType.BINLOG;
  }

  private BinlogTable table(ReadSpec table) {
    return BinlogTable.of(session, table, database.database());
  }

  @Override
  public List<Prerequisite> missingPrerequisites(List<ReadSpec> tables) {
    Set<String> schemas = new LinkedHashSet<>();
    List<Prerequisite> ofTables = new ArrayList<>();
    tables.forEach(
        table -> ofTables.addAll(table(table).missingPrerequisites(table, schemas::add)));
    List<Prerequisite> ofServer = new BinlogPrerequisites(session).missing(schemas);
    return Stream.concat(ofServer.stream(), ofTables.stream()).distinct().toList();
  }

  @Override
  public List<Problem> setupWarnings(ReadSpec table) {
    return new BinlogPrerequisites(session).warnings(read.connection().options().place());
  }

  @Override
  public void satisfy(Prerequisite prerequisite) {
    try (JdbcSession writing =
        JdbcSession.toRead(new MySqlDatabase(read.connection(), true), read)) {
      prerequisite.statements().forEach(writing::execute);
    }
  }

  @Override
  public List<String> undoStatements(ReadSpec table) {
    return List.of();
  }

  @Override
  public List<String> key(ReadSpec table) {
    return table(table).primaryKey();
  }

  @Override
  public LogCheckpoint checkpointBeforeSnapshot(ReadSpec table) {
    BinlogTable logged = table(table);
    List<MySqlColumn> columns = logged.columns();
    TableDescription description = logged.describe();
    List<CascadeSource> cascades = logged.cascadeSources(description.keys());
    String replicated = new BinlogPrerequisites(session).replicatedPosition();
    CursorValue position = server.visibleHead();
    long micros = session.number("SELECT CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED)");
    Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    BinlogCheckpoint.FileOrigin file = probe(position).file();
    if (!columns.equals(logged.columns())) {
      throw new TidemarkException(ChangeLogSupport.alteredDuringRun(table));
    }
    // A file is identified by its creation second, so a reset must not happen in that second.
    if (file.created() == time.getEpochSecond()) {
      session.execute("DO SLEEP(" + (1000 - time.get(ChronoField.MILLI_OF_SECOND)) + " / 1000)");
    }
    BinlogCheckpoint context =
        new BinlogCheckpoint(file, columns, description.charset(), null, cascades, replicated);
    return new LogCheckpoint(position, time, CheckpointJson.write(context));
  }

  @Override
  public CursorValue read(List<? extends ChangeConsumer> consumers, Runnable keepAlive) {
    ServerValueFormatter formatter = new ServerValueFormatter(session);
    IndirectWriteDetector indirect = new IndirectWriteDetector(session);
    List<BinlogTableTracker> tables = new ArrayList<>();
    for (ChangeConsumer consumer : consumers) {
      tables.add(new BinlogTableTracker(consumer, table(consumer.table()), formatter, indirect));
    }
    String replicated = new BinlogPrerequisites(session).replicatedPosition();
    CursorValue end = server.head();
    NavigableMap<Long, BinlogFile> files = server.files();
    for (BinlogTableTracker table : tables) {
      table.requireUnaltered();
      findGap(table.read(), table, end, files, replicated).ifPresent(table::fail);
    }
    List<BinlogTableTracker> changed =
        live(tables).stream().filter(table -> table.history().needsLookahead()).toList();
    DdlLookahead lookahead = new DdlLookahead(changed, formatter);
    readTo(changed, end, keepAlive, lookahead);
    lookahead.finish();
    readTo(live(tables), end, keepAlive, new BinlogTransactionReader(live(tables), formatter))
        .ifPresent(place -> live(tables).forEach(table -> table.finish(place, replicated)));
    return end;
  }

  private static List<BinlogTableTracker> live(List<BinlogTableTracker> tables) {
    return tables.stream().filter(BinlogTableTracker::isLive).toList();
  }

  /** Reads from the lowest stored position to the end. Returns the end, if it was reached. */
  private Optional<EventBoundary> readTo(
      List<? extends StoredPosition> positions,
      CursorValue end,
      Runnable keepAlive,
      BinlogPositionTracker.EventHandler handler) {
    if (positions.isEmpty()) {
      return Optional.empty();
    }
    BinlogPositionTracker tracker = new BinlogPositionTracker(positions, end, keepAlive, handler);
    try {
      return Optional.of(stream(tracker));
    } catch (BinlogStream.UnreadableException e) {
      String why = "the server cannot give its binlog from ";
      positions.forEach(place -> place.stop(why + place.position() + ": " + e.getMessage()));
      return Optional.empty();
    }
  }

  /** Opens the binlog at a position, and reads no further. */
  private EventBoundary probe(CursorValue position) {
    try {
      return stream(new BinlogPositionTracker(List.of(), position, () -> {}, event -> {}));
    } catch (BinlogStream.UnreadableException e) {
      throw session.explain(
          new SQLException("the server cannot give its binlog: " + e.getMessage(), "08S01", e));
    }
  }

  private EventBoundary stream(BinlogPositionTracker tracker) {
    BinlogFile file = server.files().get(LogPositions.fileOf(tracker.start()));
    if (file == null) {
      throw new BinlogStream.UnreadableException("it has just been purged");
    }
    new BinlogStream(database, session)
        .read(file.name(), LogPositions.offsetOf(tracker.start()), tracker);
    return tracker.boundary();
  }

  /** Finds a gap in the changes that is visible without opening the binlog. */
  private Optional<Problem> findGap(
      ReadSpec table,
      StoredPosition stored,
      CursorValue head,
      Map<Long, BinlogFile> files,
      @Nullable String replicated) {
    CursorValue position = stored.position();
    BinlogFile own = files.get(LogPositions.fileOf(position));
    if (position.isAbove(head) || (own != null && own.bytes() < LogPositions.offsetOf(position))) {
      String why = "the binlog ends before the stored " + position + BinlogPositionTracker.CAUSES;
      return Optional.of(ChangeLog.gap(table, why));
    }
    String before = stored.checkpoint().replicated();
    if (before != null
        && replicated != null
        && !replicated.isEmpty()
        && !before.equals(replicated)) {
      String why = "the server has applied another server's changes with log_slave_updates OFF";
      return Optional.of(ChangeLog.gap(table, why));
    }
    return LongStream.rangeClosed(LogPositions.fileOf(position), LogPositions.fileOf(head))
        .filter(file -> !files.containsKey(file))
        .mapToObj(file -> purged(table, file))
        .findFirst();
  }

  private Problem purged(ReadSpec table, long file) {
    Problem gap = ChangeLog.gap(table, "binlog file " + file + " was purged before it was read");
    String rdsFix = "have RDS keep the binlog for longer with " + AmazonRds.KEEP_A_WEEK + ", then ";
    String fix = (new AmazonRds(session).isInUse() ? rdsFix : "") + gap.fix();
    return new Problem(gap.code(), gap.what(), gap.place(), fix);
  }

  /** Also opens a binlog connection, which can fail although an ordinary connection works. */
  @Override
  public ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint checkpoint) {
    BinlogPrerequisites settings = new BinlogPrerequisites(session);
    CursorValue head = server.head();
    NavigableMap<Long, BinlogFile> files = server.files();

    List<Problem> problems = new ArrayList<>();
    Long lag = null;
    if (checkpoint == null) {
      probe(head);
    } else {
      CursorValue position = checkpoint.position();
      PositionCheck check =
          new PositionCheck(
              table, position, CheckpointJson.read(checkpoint, BinlogCheckpoint.class), problems);
      findGap(table, check, head, files, settings.replicatedPosition())
          .ifPresentOrElse(
              problems::add, () -> readTo(List.of(check), position, () -> {}, event -> {}));
      long behind = totalBytes(files.tailMap(LogPositions.fileOf(position)));
      lag = problems.isEmpty() ? Math.max(0, behind - LogPositions.offsetOf(position)) : null;
    }
    Duration retention = settings.retention().orElse(null);
    Problem problem = problems.isEmpty() ? null : problems.get(0);
    return new ReplicationLag(head, lag, null, totalBytes(files), retention, problem);
  }

  private static long totalBytes(Map<Long, BinlogFile> files) {
    return files.values().stream().mapToLong(BinlogFile::bytes).sum();
  }

  /** A stored position that is verified without reading any changes. */
  private record PositionCheck(
      ReadSpec table, CursorValue position, BinlogCheckpoint checkpoint, List<Problem> problems)
      implements StoredPosition {
    @Override
    public boolean isLive() {
      return problems.isEmpty();
    }

    @Override
    public void stop(String why) {
      problems.add(ChangeLog.gap(table, why));
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
