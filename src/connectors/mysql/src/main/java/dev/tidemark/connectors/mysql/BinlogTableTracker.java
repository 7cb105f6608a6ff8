package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.mysql.BinlogPositionTracker.EventBoundary;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One follower's part in a pass: which events are its own, and what they mean for its table. */
final class BinlogTableTracker implements BinlogPositionTracker.StoredPosition {
  static final String REPAIR = "run 'tidemark verify --repair', or run with --full-refresh";

  private final ChangeConsumer follower;
  private final BinlogTable table;
  private final ServerValueFormatter server;
  private final IndirectWriteDetector indirectWrites;
  private final BinlogCheckpoint then;
  private final TableColumns now;
  private final ColumnHistory history;
  private final CascadeDetector cascades;
  private final boolean ignoresCase;
  private final BiPredicate<String, String> isOwn;
  private final Map<ByteBuffer, Optional<RowEventConverter>> layouts = new HashMap<>();
  private boolean isLive = true;

  // The transaction that has begun.
  private Instant time = Instant.EPOCH;
  private boolean isTouched;

  BinlogTableTracker(
      ChangeConsumer follower,
      BinlogTable table,
      ServerValueFormatter server,
      IndirectWriteDetector indirectWrites) {
    this.follower = follower;
    this.table = table;
    this.server = server;
    this.indirectWrites = indirectWrites;
    then = CheckpointJson.read(follower.checkpoint(), BinlogCheckpoint.class);
    TableDescription description = table.describe();
    now = TableColumns.of(table.columns(), description.charset());
    history = new ColumnHistory(then.tableColumns(now), now.columns());
    ignoresCase = table.ignoresCase();
    isOwn = matcher(table.schema(), table.name());
    cascades =
        new CascadeDetector(
            this,
            requireNonNullElse(then.cascades(), List.of()),
            table.cascades(description.keys()));
  }

  /** A test of a schema and a table's name. An empty name stands for the whole schema. */
  BiPredicate<String, String> matcher(String ownSchema, String ownName) {
    BiPredicate<String, String> same = ignoresCase ? String::equalsIgnoreCase : String::equals;
    return (schema, name) ->
        same.test(schema, ownSchema) && (name.isEmpty() || same.test(name, ownName));
  }

  /** Asked once the end of the pass is fixed, so that the columns are those of that position. */
  void requireUnaltered() {
    if (!now.columns().equals(table.columns())
        || !now.columns().stream()
            .map(MySqlColumn::name)
            .toList()
            .containsAll(follower.columns().names())) {
      fail(ChangeLogSupport.altered(read()));
    }
  }

  ChangeConsumer follower() {
    return follower;
  }

  BinlogTable table() {
    return table;
  }

  ColumnHistory history() {
    return history;
  }

  ReadSpec read() {
    return follower.table();
  }

  @Override
  public CursorValue position() {
    return follower.checkpoint().position();
  }

  @Override
  public BinlogCheckpoint memory() {
    return then;
  }

  @Override
  public boolean isLive() {
    return isLive;
  }

  boolean wants(BinlogPositionTracker.BinlogEvent event) {
    return isLive && !position().isAbove(event.start());
  }

  /** What takes the rows that follow a table map, which may be of this table or of a parent. */
  List<RowEventHandler> handlersOf(TableMap map) {
    List<RowEventHandler> handlers = new ArrayList<>(cascades.handlersOf(map, server));
    if (isOwn.test(map.schema(), map.table())) {
      layouts.computeIfAbsent(map.layout(), layout -> cellsOf(map)).ifPresent(handlers::add);
    }
    return handlers;
  }

  /** Nothing if rows of this layout cannot be read, which stops the follower. */
  private Optional<RowEventConverter> cellsOf(TableMap map) {
    TableMapMetadata contents = map.contents(server).orElse(null);
    if (contents == null) {
      stop("some were logged while it had a column in the format of MySQL 5.5");
      return Optional.empty();
    }
    Optional<List<MySqlColumn>> columns = history.columnsOf(contents);
    if (columns.isEmpty()) {
      stopAsUnclear();
    }
    return columns.map(declared -> new RowEventConverter(this, contents.cells(), declared, server));
  }

  private void stopAsUnclear() {
    stop(
        "its columns were changed in a way that the binlog does not show, so it is unclear which"
            + " column each logged value belongs to");
  }

  BinlogStatement.Effect effectOf(BinlogStatement statement) {
    return statement.effectOn(isOwn);
  }

  /** Follows DDL, and stops at a statement that changes rows which the binlog does not have. */
  void take(BinlogStatement statement) {
    switch (effectOf(statement)) {
      case REPLACES ->
          stop(
              "it was dropped, renamed, moved to another engine, or had partitions removed or"
                  + " exchanged");
      case WRITES -> stopAtStatement("a change to it");
      case EMPTIES -> {
        join();
        follower.truncate();
      }
      case ALTERS -> alter(statement);
      case NONE ->
          indirectWrites
              .find(statement, table)
              .ifPresent(
                  name ->
                      stopAtStatement("a write that can reach it through " + Problem.quote(name)));
    }
    cascades.takeParentStatement(statement);
  }

  private void stopAtStatement(String what) {
    stop(what + " was logged as a statement, by a session whose binlog_format was not ROW");
  }

  private void alter(BinlogStatement statement) {
    layouts.clear();
    history.apply(statement).rewritten().stream()
        .map(history::finalName)
        .forEach(this::doubtValues);
    cascades.takeOwnAlter(statement);
    for (String name : follower.columns().names()) {
      if (history.isReplaced(name)) {
        String how = " was dropped and added again, or another column took that name";
        stop("its column " + Problem.quote(name) + how);
        return;
      }
    }
  }

  private void doubtValues(String column) {
    if (follower.columns().names().contains(column)) {
      String what =
          "an ALTER TABLE may have changed or filled in the values of column %s of %s, and the"
              + " binlog does not have those values";
      warn(what.formatted(Problem.quote(column), read().key()), REPAIR, "column", 1);
    }
  }

  void doubtXa() {
    String what =
        "%s committed that began before the stored position; one that began before the snapshot of"
            + " %s may have changed it unseen";
    String fix = "if XA transactions write to this table, run 'tidemark verify --repair'";
    warn(what.formatted(CountedWarning.COUNT, read().key()), fix, "XA transaction", 1);
  }

  /** Warns about changes that the binlog does not have. See {@link CountedWarning}. */
  void warn(String what, String fix, String unit, int count) {
    Problem problem = new Problem(ErrorCode.NOT_IN_LOG, what, read().place(), fix);
    follower.warn(new CountedWarning(problem, unit, count));
  }

  /** Gives the time of the transaction that is being read. */
  void date(Instant commitTime) {
    time = commitTime;
  }

  /** Starts the follower's transaction, unless it has started. */
  void join() {
    if (!isTouched) {
      isTouched = true;
      follower.begin(time);
    }
  }

  boolean isTouched() {
    return isTouched;
  }

  void commit(EventBoundary place) {
    if (isTouched && isLive) {
      TableColumns columns = history.current();
      List<CascadeSource> sources = cascades.current();
      follower.commit(place.position(), () -> memoryAt(place, columns, sources, then.replicated()));
    }
    isTouched = false;
  }

  void rollback() {
    if (isTouched) {
      follower.rollback();
    }
    isTouched = false;
  }

  /** Ends the pass. {@code replicated} is as in {@link BinlogCheckpoint}. */
  void finish(EventBoundary place, @Nullable String replicated) {
    if (history.wasMisled()) {
      stopAsUnclear();
      return;
    }
    history.retypedUnseen().forEach(this::doubtValues);
    follower.updateContext(memoryAt(place, now, cascades.inCatalog(), replicated));
  }

  private static String memoryAt(
      EventBoundary place,
      TableColumns columns,
      List<CascadeSource> sources,
      @Nullable String replicated) {
    return CheckpointJson.write(
        new BinlogCheckpoint(
            place.file(),
            columns.columns(),
            columns.charset(),
            place.digest(),
            sources,
            replicated));
  }

  @Override
  public void stop(String why) {
    fail(ChangeLog.gap(read(), why));
  }

  void fail(Problem problem) {
    isLive = false;
    follower.fail(problem);
  }
}
