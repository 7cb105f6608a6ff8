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

/** Tracks one table during a read of the binlog, and passes its changes to its consumer. */
final class BinlogTableTracker implements BinlogPositionTracker.StoredPosition {
  static final String REPAIR = "run 'tidemark verify --repair', or run with --full-refresh";

  private final ChangeConsumer consumer;
  private final BinlogTable table;
  private final ServerValueFormatter server;
  private final IndirectWriteDetector indirectWrites;
  private final BinlogCheckpoint checkpoint;
  private final TableColumns catalogColumns;
  private final ColumnHistory history;
  private final CascadeDetector cascades;
  private final boolean ignoresCase;
  private final BiPredicate<String, String> isOwn;
  private final Map<ByteBuffer, Optional<RowEventConverter>> converters = new HashMap<>();
  private boolean isLive = true;

  // When the current transaction committed, and whether it has changed this table.
  private Instant transactionTime = Instant.EPOCH;
  private boolean isInTransaction;

  BinlogTableTracker(
      ChangeConsumer consumer,
      BinlogTable table,
      ServerValueFormatter server,
      IndirectWriteDetector indirectWrites) {
    this.consumer = consumer;
    this.table = table;
    this.server = server;
    this.indirectWrites = indirectWrites;
    checkpoint = CheckpointJson.read(consumer.checkpoint(), BinlogCheckpoint.class);
    TableDescription description = table.describe();
    catalogColumns = TableColumns.of(table.columns(), description.charset());
    history = new ColumnHistory(checkpoint.tableColumns(catalogColumns), catalogColumns.columns());
    ignoresCase = table.ignoresCase();
    isOwn = matcher(table.schema(), table.name());
    cascades =
        new CascadeDetector(
            this,
            requireNonNullElse(checkpoint.cascades(), List.of()),
            table.cascadeSources(description.keys()));
  }

  /** A test of a schema and a table's name. An empty name stands for the whole schema. */
  BiPredicate<String, String> matcher(String ownSchema, String ownName) {
    BiPredicate<String, String> same = ignoresCase ? String::equalsIgnoreCase : String::equals;
    return (schema, name) ->
        same.test(schema, ownSchema) && (name.isEmpty() || same.test(name, ownName));
  }

  /** Call this after the end of the read is fixed, so that the columns match that position. */
  void requireUnaltered() {
    if (!catalogColumns.columns().equals(table.columns())
        || !catalogColumns.columns().stream()
            .map(MySqlColumn::name)
            .toList()
            .containsAll(consumer.columns().names())) {
      fail(ChangeLogSupport.alteredDuringRun(read()));
    }
  }

  ChangeConsumer consumer() {
    return consumer;
  }

  BinlogTable table() {
    return table;
  }

  ColumnHistory history() {
    return history;
  }

  ReadSpec read() {
    return consumer.table();
  }

  @Override
  public CursorValue position() {
    return consumer.checkpoint().position();
  }

  @Override
  public BinlogCheckpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public boolean isLive() {
    return isLive;
  }

  boolean wants(BinlogPositionTracker.BinlogEvent event) {
    return isLive && !position().isAbove(event.start());
  }

  /** The handlers for the rows after a table map, which may be of this table or of a parent. */
  List<RowEventHandler> handlersOf(TableMap map) {
    List<RowEventHandler> handlers = new ArrayList<>(cascades.handlersOf(map, server));
    if (isOwn.test(map.schema(), map.table())) {
      converters.computeIfAbsent(map.layout(), layout -> converterOf(map)).ifPresent(handlers::add);
    }
    return handlers;
  }

  /** If rows of this layout cannot be read, stops the consumer and returns nothing. */
  private Optional<RowEventConverter> converterOf(TableMap map) {
    TableMapMetadata metadata = map.readLayout(server).orElse(null);
    if (metadata == null) {
      stop("rows were logged while the table had a column in the format of MySQL 5.5");
      return Optional.empty();
    }
    Optional<List<MySqlColumn>> columns = history.columnsOf(metadata);
    if (columns.isEmpty()) {
      stopAsUnclear();
    }
    return columns.map(
        declared -> new RowEventConverter(this, metadata.formats(), declared, server));
  }

  private void stopAsUnclear() {
    stop(
        "its columns were changed in a way that the binlog does not show, so it is unclear which"
            + " column each logged value belongs to");
  }

  BinlogStatement.Effect effectOf(BinlogStatement statement) {
    return statement.effectOn(isOwn);
  }

  /** Applies DDL, and stops the consumer if a statement changed rows without logging them. */
  void handleStatement(BinlogStatement statement) {
    switch (effectOf(statement)) {
      case REPLACES ->
          stop(
              "it was dropped, renamed, moved to another engine, or had partitions removed or"
                  + " exchanged");
      case WRITES -> stopAtStatement("a change to it");
      case EMPTIES -> {
        beginTransaction();
        consumer.truncate();
      }
      case ALTERS -> alter(statement);
      case NONE ->
          indirectWrites
              .find(statement, table)
              .ifPresent(
                  name ->
                      stopAtStatement("a write that can reach it through " + Problem.quote(name)));
    }
    cascades.handleParentStatement(statement);
  }

  private void stopAtStatement(String what) {
    stop(what + " was logged as a statement, by a session whose binlog_format was not ROW");
  }

  private void alter(BinlogStatement statement) {
    converters.clear();
    history.apply(statement).rewritten().stream()
        .map(history::finalName)
        .forEach(this::warnOfChangedValues);
    cascades.handleOwnAlter(statement);
    for (String name : consumer.columns().names()) {
      if (history.isReplaced(name)) {
        String how = " was dropped and added again, or another column took that name";
        stop("its column " + Problem.quote(name) + how);
        return;
      }
    }
  }

  private void warnOfChangedValues(String column) {
    if (consumer.columns().names().contains(column)) {
      String name = Problem.quote(column) + " of " + read().key();
      String what = "an ALTER TABLE may have changed or filled in the values of column " + name;
      warn(what + ", and the binlog does not have those values", REPAIR, "column", 1);
    }
  }

  void warnOfEarlierXa() {
    String what =
        CountedWarning.COUNT
            + " began before the stored position and committed after it; if one began before the"
            + " snapshot, the load may have missed its changes to "
            + read().key();
    String fix = "if XA transactions write to this table, run 'tidemark verify --repair'";
    warn(what, fix, "XA transaction", 1);
  }

  /** Warns about changes that the binlog does not have. See {@link CountedWarning}. */
  void warn(String what, String fix, String unit, int count) {
    Problem problem = new Problem(ErrorCode.NOT_IN_LOG, what, read().place(), fix);
    consumer.warn(new CountedWarning(problem, unit, count));
  }

  void setCommitTime(Instant commitTime) {
    transactionTime = commitTime;
  }

  /** Begins the consumer's transaction, unless it has begun already. */
  void beginTransaction() {
    if (!isInTransaction) {
      isInTransaction = true;
      consumer.begin(transactionTime);
    }
  }

  boolean isInTransaction() {
    return isInTransaction;
  }

  void commit(EventBoundary boundary) {
    if (isInTransaction && isLive) {
      TableColumns columns = history.current();
      List<CascadeSource> sources = cascades.current();
      consumer.commit(
          boundary.position(),
          () -> checkpointAt(boundary, columns, sources, checkpoint.replicated()));
    }
    isInTransaction = false;
  }

  void rollback() {
    if (isInTransaction) {
      consumer.rollback();
    }
    isInTransaction = false;
  }

  /** Ends the read. {@code replicated} is described in {@link BinlogCheckpoint}. */
  void finish(EventBoundary boundary, @Nullable String replicated) {
    if (history.wasWrongAboutColumns()) {
      stopAsUnclear();
      return;
    }
    history.retypedOutsideBinlog().forEach(this::warnOfChangedValues);
    consumer.updateContext(
        checkpointAt(boundary, catalogColumns, cascades.inCatalog(), replicated));
  }

  private static String checkpointAt(
      EventBoundary boundary,
      TableColumns columns,
      List<CascadeSource> sources,
      @Nullable String replicated) {
    return CheckpointJson.write(
        new BinlogCheckpoint(
            boundary.file(),
            columns.columns(),
            columns.charset(),
            boundary.digest(),
            sources,
            replicated));
  }

  @Override
  public void stop(String why) {
    fail(ChangeLog.gap(read(), why));
  }

  void fail(Problem problem) {
    isLive = false;
    consumer.fail(problem);
  }
}
