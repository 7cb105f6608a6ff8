package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.PostgresSessionInspector;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Identifiers;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the log of one replication slot through {@code pgoutput}. */
final class PostgresChangeLog implements ChangeLog {
  private static final int CONNECTION_LETTERS = 40;

  /** Much longer than a commit needs to become visible after it is written to disk. */
  private static final Duration GRACE = Duration.ofMillis(250);

  private static final String NO_SUCH_OBJECT = "42704";

  private final ReadSpec read;
  private final JdbcSession session;
  private final PostgresSlot slot;
  private final Publications publications;

  /** The missing prerequisites of the replication connection, or null until it has been tried. */
  private @Nullable List<Prerequisite> connectionPrerequisites;

  PostgresChangeLog(ReadSpec read, String project) {
    this.read = read;
    ConnectionSpec connection = read.connection();
    session = JdbcSession.toRead(new PostgresDatabase(connection, false), read);
    // A slot's name must be unique in the cluster, which other projects and databases may share.
    String plain = connection.name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    String prefix = "tidemark_" + plain.substring(0, Math.min(plain.length(), CONNECTION_LETTERS));
    String database = connection.options().get(ServerSettings.DATABASE);
    String digest = Identifiers.digest(String.join("\n", project, connection.name(), database));
    Optional<String> named = read.sync().options().find(SyncOptions.SLOT);
    slot = new PostgresSlot(session, named.orElse(prefix + "_" + digest.substring(0, 8)));
    publications = new Publications(session);
  }

  @Override
  public String name() {
    return slot.name();
  }

  @Override
  public String fixForOmittedValues() {
    return "give the table REPLICA IDENTITY FULL";
  }

  @Override
  public CursorType type() {
    return CursorType.LSN;
  }

  @Override
  public List<Prerequisite> missingPrerequisites(List<ReadSpec> tables) {
    ReplicationPrerequisites server = new ReplicationPrerequisites(session);
    List<Prerequisite> missing = new ArrayList<>(server.missing(slot));
    // Streaming fails at once if replication does not work, but a snapshot would run first.
    if (missing.isEmpty()
        && connectionPrerequisites == null
        && (slot.confirmed().isEmpty() || PostgresSessionInspector.isPooled(session))) {
      connectionPrerequisites = server.tryConnection(replication());
    }
    missing.addAll(requireNonNullElse(connectionPrerequisites, List.of()));
    PublicationPlanner planner = new PublicationPlanner(session, server.version());
    tables.forEach(table -> missing.addAll(planner.missingPrerequisites(table)));
    return missing.stream().distinct().toList();
  }

  private JdbcSession replication() {
    return JdbcSession.toRead(
        new ReplicationConnection(new PostgresDatabase(read.connection(), true)), read);
  }

  @Override
  public List<Problem> setupWarnings(ReadSpec table) {
    return ReplicaIdentity.warnings(new CapturedTable(session, table));
  }

  /**
   * Each statement runs in its own transaction, so that no table stays locked while we wait for
   * another. The last statement needs the most privileges. It is tried and rolled back first, so
   * that a role without those privileges changes nothing.
   */
  @Override
  public void satisfy(Prerequisite prerequisite) {
    List<String> statements = prerequisite.statements();
    if (statements.size() > 1) {
      session.transaction(
          "BEGIN; SAVEPOINT trial",
          () -> {
            session.execute(statements.get(statements.size() - 1));
            return session.execute("ROLLBACK TO trial");
          });
    }
    statements.forEach(session::execute);
  }

  @Override
  public List<String> undoStatements(ReadSpec table) {
    return publications.undoStatements(table);
  }

  @Override
  public List<String> key(ReadSpec table) {
    return new CapturedTable(session, table).key();
  }

  @Override
  public Optional<ReplicationSlot> slot() {
    return Optional.of(slot);
  }

  /**
   * Waits for open writers, because a commit is in the log shortly before it is visible. With a
   * synchronous standby, the commit stays invisible until the standby answers.
   */
  @Override
  public LogCheckpoint checkpointBeforeSnapshot(ReadSpec table) {
    CapturedTable captured = new CapturedTable(session, table);
    DuplicateKeyTracker.requireUnique(captured);
    TableCheckpoint context = TableRewriteDetector.firstCheckpoint(captured);
    CursorValue position = slot.head();
    try (WalHistoryValidator history = new WalHistoryValidator(session, replication())) {
      context = context.withWal(history.at(position));
    }
    long micros =
        session.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint");
    Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    boolean hasStandby = !session.value("SHOW synchronous_standby_names").isEmpty();
    WritingTransactions writers = new WritingTransactions(session);
    long deadline = System.nanoTime() + GRACE.toNanos();
    writers.await(writers.open(), () -> hasStandby || System.nanoTime() < deadline);
    return new LogCheckpoint(position, time, CheckpointJson.write(context));
  }

  @Override
  public CursorValue read(List<? extends ChangeConsumer> consumers, Runnable heartbeat) {
    List<WalTableTracker> tables = new ArrayList<>();
    for (ChangeConsumer consumer : consumers) {
      try {
        tables.add(new WalTableTracker(session, consumer));
      } catch (TidemarkException e) {
        if (e.problem().code() == ErrorCode.UNAVAILABLE) {
          throw e;
        }
        consumer.fail(e.problem());
      }
    }
    if (tables.stream().anyMatch(WalTableTracker::hasCountedRows)) {
      slot.awaitFlush();
    }
    CursorValue end = slot.head();
    tables.forEach(table -> slot.gap(table.read(), table.position()).ifPresent(table::fail));
    try (WalHistoryValidator history = new WalHistoryValidator(session, replication())) {
      tables.forEach(table -> table.setEnd(end, history));
    }
    Map<String, List<WalTableTracker>> groups =
        tables.stream()
            .filter(WalTableTracker::isLive)
            .collect(groupingBy(table -> publications.nameOf(table.read())));
    try {
      stream(groups, end, heartbeat);
    } catch (TidemarkException e) {
      // The server rejects a publication that was created after the start position.
      if (groups.size() == 1 || !PostgresSlot.hasState(e, NO_SUCH_OBJECT)) {
        throw e;
      }
      groups.forEach((name, group) -> stream(Map.of(name, group), end, heartbeat));
    }
    tables.forEach(WalTableTracker::finish);
    return end;
  }

  private void stream(
      Map<String, List<WalTableTracker>> groups, CursorValue end, Runnable heartbeat) {
    List<WalTableTracker> tables = groups.values().stream().flatMap(List::stream).toList();
    CursorValue start =
        tables.stream().map(WalTableTracker::position).min(Comparator.naturalOrder()).orElse(end);
    if (!end.isAbove(start)) {
      return;
    }
    JdbcSession replication = replication();
    try (WalStream stream = new WalStream(replication, session, heartbeat)) {
      if (read.sync().options().find(SyncOptions.SLOT).isEmpty()) {
        slot.enableFailover(replication);
      }
      stream.start(slot.name(), start, groups.keySet());
      // If the server moves the start position forward, it says so only in its own server log.
      tables.forEach(table -> slot.gap(table.read(), table.position()).ifPresent(table::fail));
      new PgOutputParser(tables, new WritingTransactions(session), heartbeat)
          .read(stream, end.number().longValue());
    } finally {
      tables.forEach(WalTableTracker::rollback);
    }
  }

  @Override
  public ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint checkpoint) {
    CursorValue head = slot.head();
    Problem problem = null;
    Long bytesBehind = null;
    if (checkpoint != null) {
      problem =
          slot.gap(table, checkpoint.position())
              .or(() -> gap(table, checkpoint, head))
              .orElse(null);
      bytesBehind = Math.max(0, head.number().subtract(checkpoint.position().number()).longValue());
    }
    return new ReplicationLag(
        head, bytesBehind, null, slot.retainedBytes().orElse(null), null, problem);
  }

  /** Finds the gaps that can be detected without reading the log. */
  private Optional<Problem> gap(ReadSpec table, LogCheckpoint checkpoint, CursorValue head) {
    TableCheckpoint previous = CheckpointJson.read(checkpoint, TableCheckpoint.class);
    CapturedTable captured = new CapturedTable(session, table);
    TableCheckpoint current = captured.checkpoint();
    try (WalHistoryValidator history = new WalHistoryValidator(session, replication())) {
      Optional<Problem> gap =
          history.gap(table, previous.wal(), head).or(() -> captured.gap(previous, current));
      if (gap.isPresent()) {
        return gap;
      }
      TableRewriteDetector rewrites = new TableRewriteDetector(captured, previous, current);
      return rewrites.dependsOnLog()
          ? Optional.empty()
          : rewrites.gap(false).map(why -> ChangeLog.gap(table, why));
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
