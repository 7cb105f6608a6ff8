package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.PostgresInspector;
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

/** The log of one replication slot, read through {@code pgoutput}. */
final class PostgresLog implements ChangeLog {
  private static final int CONNECTION_LETTERS = 40;

  /** Far longer than a commit takes to be seen once it is on disk. */
  private static final Duration GRACE = Duration.ofMillis(250);

  private static final String NO_SUCH_OBJECT = "42704";

  private final ReadSpec read;
  private final JdbcSession session;
  private final PostgresSlot slot;
  private final Publications publications;

  /** What the replication connection lacks; null until it has been tried. */
  private @Nullable List<Prerequisite> connectionNeeds;

  PostgresLog(ReadSpec read, String project) {
    this.read = read;
    ConnectionSpec connection = read.connection();
    session = JdbcSession.toRead(new PostgresDatabase(connection, false), read);
    // A slot's name is unique in the cluster, where other projects and databases have theirs.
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
    List<Prerequisite> needs = new ArrayList<>(server.needs(slot));
    // A stream shows soon enough whether it works. A snapshot would not.
    if (needs.isEmpty()
        && connectionNeeds == null
        && (slot.confirmed().isEmpty() || PostgresInspector.isPooled(session))) {
      connectionNeeds = server.tryConnection(replication());
    }
    needs.addAll(requireNonNullElse(connectionNeeds, List.of()));
    PublicationPlanner planner = new PublicationPlanner(session, server.version());
    tables.forEach(table -> needs.addAll(planner.needs(table)));
    return needs.stream().distinct().toList();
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
   * Each statement has a transaction of its own, so that no table stays locked while another is
   * waited for. The last one needs the most rights. It is tried and rolled back first, so that a
   * role which may not run it changes nothing.
   */
  @Override
  public void satisfy(Prerequisite need) {
    List<String> statements = need.statements();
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
    return publications.undoing(table);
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
   * A commit is in the log a moment before others see it, and with a synchronous standby for as
   * long as that takes to answer.
   */
  @Override
  public LogCheckpoint checkpointBeforeSnapshot(ReadSpec table) {
    CapturedTable captured = new CapturedTable(session, table);
    DuplicateKeyTracker.requireUnique(captured);
    TableCheckpoint memory = TableRewriteDetector.firstMemory(captured);
    CursorValue position = slot.head();
    try (WalHistoryValidator history = new WalHistoryValidator(session, replication())) {
      memory = memory.withWal(history.at(position));
    }
    long micros =
        session.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint");
    Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    boolean hasStandby = !session.value("SHOW synchronous_standby_names").isEmpty();
    WritingTransactions writers = new WritingTransactions(session);
    long deadline = System.nanoTime() + GRACE.toNanos();
    writers.await(writers.open(), () -> hasStandby || System.nanoTime() < deadline);
    return new LogCheckpoint(position, time, CheckpointJson.write(memory));
  }

  @Override
  public CursorValue read(List<? extends ChangeConsumer> followers, Runnable alive) {
    List<WalTableTracker> tables = new ArrayList<>();
    for (ChangeConsumer follower : followers) {
      try {
        tables.add(new WalTableTracker(session, follower));
      } catch (TidemarkException e) {
        if (e.problem().code() == ErrorCode.UNAVAILABLE) {
          throw e;
        }
        follower.fail(e.problem());
      }
    }
    if (tables.stream().anyMatch(WalTableTracker::hasCountedRows)) {
      slot.awaitFlush();
    }
    CursorValue end = slot.head();
    tables.forEach(table -> slot.gap(table.read(), table.position()).ifPresent(table::fail));
    try (WalHistoryValidator history = new WalHistoryValidator(session, replication())) {
      tables.forEach(table -> table.aimAt(end, history));
    }
    Map<String, List<WalTableTracker>> groups =
        tables.stream()
            .filter(WalTableTracker::isLive)
            .collect(groupingBy(table -> publications.nameOf(table.read())));
    try {
      stream(groups, end, alive);
    } catch (TidemarkException e) {
      // The server refuses a publication that is younger than the place where it starts to read.
      if (groups.size() == 1 || !PostgresSlot.hasState(e, NO_SUCH_OBJECT)) {
        throw e;
      }
      groups.forEach((name, group) -> stream(Map.of(name, group), end, alive));
    }
    tables.forEach(WalTableTracker::finish);
    return end;
  }

  private void stream(Map<String, List<WalTableTracker>> groups, CursorValue end, Runnable alive) {
    List<WalTableTracker> tables = groups.values().stream().flatMap(List::stream).toList();
    CursorValue start =
        tables.stream().map(WalTableTracker::position).min(Comparator.naturalOrder()).orElse(end);
    if (!end.isAbove(start)) {
      return;
    }
    JdbcSession replication = replication();
    try (WalStream stream = new WalStream(replication, session, alive)) {
      if (read.sync().options().find(SyncOptions.SLOT).isEmpty()) {
        slot.enableFailover(replication);
      }
      stream.start(slot.name(), start, groups.keySet());
      // The server tells of a start that it has moved forward only in its own log.
      tables.forEach(table -> slot.gap(table.read(), table.position()).ifPresent(table::fail));
      new PgOutputParser(tables, new WritingTransactions(session), alive)
          .read(stream, end.number().longValue());
    } finally {
      tables.forEach(WalTableTracker::rollback);
    }
  }

  @Override
  public ReplicationLag lag(ReadSpec table, @Nullable LogCheckpoint mark) {
    CursorValue head = slot.head();
    Problem problem = null;
    Long bytesBehind = null;
    if (mark != null) {
      problem = slot.gap(table, mark.position()).or(() -> gap(table, mark, head)).orElse(null);
      bytesBehind = Math.max(0, head.number().subtract(mark.position().number()).longValue());
    }
    return new ReplicationLag(
        head, bytesBehind, null, slot.retainedBytes().orElse(null), null, problem);
  }

  /** The stops that can be found without reading the log. */
  private Optional<Problem> gap(ReadSpec table, LogCheckpoint mark, CursorValue head) {
    TableCheckpoint then = CheckpointJson.read(mark, TableCheckpoint.class);
    CapturedTable captured = new CapturedTable(session, table);
    TableCheckpoint now = captured.memory();
    try (WalHistoryValidator history = new WalHistoryValidator(session, replication())) {
      Optional<Problem> gap =
          history.gap(table, then.wal(), head).or(() -> captured.gap(then, now));
      if (gap.isPresent()) {
        return gap;
      }
      TableRewriteDetector storage = new TableRewriteDetector(captured, then, now);
      return storage.dependsOnLog()
          ? Optional.empty()
          : storage.gap(false).map(why -> ChangeLog.gap(table, why));
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
