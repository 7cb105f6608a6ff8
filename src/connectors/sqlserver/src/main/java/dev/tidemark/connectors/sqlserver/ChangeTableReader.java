package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.CheckpointJson;
import dev.tidemark.connectors.jdbc.JdbcBatchReader;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one change table, and passes its changes to a consumer. */
final class ChangeTableReader {
  static final String COMMIT = "\"__$start_lsn\"";

  private static final String QUERY =
      "SELECT {} FROM (SELECT c.*, m.tran_end_time AS tidemark_time FROM {changes} c LEFT JOIN"
          + " cdc.lsn_time_mapping m ON m.start_lsn = c.{commit}) changes WHERE {commit} > {} AND"
          + " {commit} <= {} ORDER BY {commit}, \"__$command_id\", \"__$seqval\", \"__$operation\"";
  private static final int DELETE = 1;
  private static final int INSERT = 2;
  private static final int BEFORE_UPDATE = 3;

  private final JdbcSession session;
  private final ChangeConsumer consumer;
  private final CaptureInstances.Instance instance;
  private final ZoneOffset offset;
  private final Runnable requireNotCleanedUp;
  private final Schema columns;
  private final int[] key;

  /**
   * For each of the consumer's columns, its position in the result, or -1 if it is not captured.
   */
  private final int[] positions;

  /** The columns whose values SQL Server may capture wrongly, by position in the result. */
  private final Map<Integer, CatalogColumn> doubtful;

  private final Schema result;
  private final List<ReadDialect.Field> fields = new ArrayList<>();

  /** The old row of an update. It is kept until the new row shows whether the key changed. */
  private final Batch before;

  private final CaptureCheckpoint checkpoint;

  // The transaction that is being read, and its commit time by the server's clock.
  private @Nullable CursorValue open;
  private @Nullable LocalDateTime openTime;

  /**
   * Queries only the column types of the change table.
   *
   * @param captured the table's columns that the instance captures
   * @param requireNotCleanedUp throws if the cleanup job may have deleted unread rows
   */
  ChangeTableReader(
      JdbcSession session,
      ChangeConsumer consumer,
      CaptureInstances.Instance instance,
      List<CatalogColumn> captured,
      ZoneOffset offset,
      Runnable requireNotCleanedUp) {
    this.session = session;
    this.consumer = consumer;
    this.instance = instance;
    this.offset = offset;
    this.requireNotCleanedUp = requireNotCleanedUp;
    checkpoint = CheckpointJson.read(consumer.checkpoint(), CaptureCheckpoint.class);
    columns = consumer.columns();
    key = consumer.key().stream().mapToInt(columns::indexOf).toArray();
    Map<String, SqlServerType> types = new HashMap<>();
    TSql.describe(session, "SELECT * FROM " + instance.table())
        .forEach(column -> types.put(column.getKey(), column.getValue()));
    List<String> capturedNames = captured.stream().map(CatalogColumn::name).toList();
    types.put("tidemark_time", SqlServerType.parse("datetime"));
    Schema selected = columns.filter(column -> capturedNames.contains(column.name()));
    for (String name : List.of("__$start_lsn", "__$operation", "tidemark_time")) {
      selected = selected.plus(requireNonNull(types.get(name)).column(name));
    }
    result = selected;
    SqlServerDialect dialect = new SqlServerDialect(types);
    for (Column column : result.columns()) {
      fields.add(dialect.field(dialect.typeOf(column).column(column.name()), column.type()));
    }
    positions = columns.names().stream().mapToInt(result.names()::indexOf).toArray();
    before = new Batch(result);
    doubtful =
        captured.stream()
            .filter(column -> result.names().contains(column.name()))
            .filter(column -> !column.isNullable() || column.hasOtherCodePage())
            .collect(toMap(column -> result.indexOf(column.name()), column -> column));
  }

  /** Sends the changes that committed after {@code after}, up to and including {@code last}. */
  void read(CursorValue after, CursorValue last, Runnable heartbeat) {
    SqlTemplate sql = SqlTemplate.PLAIN.with("commit", COMMIT).with("changes", instance.table());
    String query = sql.of(QUERY, Strings.list(fields, ReadDialect.Field::expression), after, last);
    ResultSet changes = session.call(open -> open.createStatement().executeQuery(query));
    try (BatchReader rows =
        new JdbcBatchReader(consumer.table(), session, changes, fields, result)) {
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        heartbeat.run();
        requireNotCleanedUp.run();
        for (int row = 0; row < batch.rows(); row++) {
          handleRow(batch, row);
        }
      }
    }
    requireNotCleanedUp.run();
    commit();
  }

  private void commit() {
    if (open != null) {
      CursorValue position = open;
      LocalDateTime time = openTime;
      consumer.commit(position, () -> CheckpointJson.write(checkpoint.at(position, time)));
    }
  }

  private void handleRow(Batch batch, int row) {
    int metadataStart = result.size() - 3;
    CursorValue position =
        new CursorValue(
            CursorType.CDC_LSN,
            new BigDecimal(new BigInteger(1, batch.vector(metadataStart).getBytes(row))));
    if (!position.equals(open)) {
      commit();
      open = position;
      Vector time = batch.vector(metadataStart + 2);
      openTime =
          time.isNull(row)
              ? null
              : LocalDate.EPOCH.atStartOfDay().plus(time.getLong(row), ChronoUnit.MICROS);
      consumer.begin(openTime == null ? Instant.EPOCH : openTime.toInstant(offset));
    }
    long operation = batch.vector(metadataStart + 1).getLong(row);
    if (operation == BEFORE_UPDATE) {
      before.addRow(batch, row);
      return;
    }
    boolean moves = before.rows() > 0 && changesKey(batch, row);
    if (moves) {
      add(before, 0, ChangeKind.DELETE);
    }
    if (moves || operation == INSERT) {
      consumer.markInsert();
    }
    before.clear();
    add(batch, row, operation == DELETE ? ChangeKind.DELETE : ChangeKind.UPSERT);
    if (operation != DELETE) {
      doubtful.forEach((place, column) -> count(column, batch.vector(place).isNull(row)));
    }
  }

  private boolean changesKey(Batch after, int row) {
    for (int column : key) {
      String old = ValueFormatter.of(before.vector(positions[column]), 0);
      if (!old.equals(ValueFormatter.of(after.vector(positions[column]), row))) {
        return true;
      }
    }
    return false;
  }

  private void count(CatalogColumn column, boolean isNull) {
    if (isNull && !column.isNullable()) {
      // The default of an added NOT NULL column is not stored in the rows that were there already.
      warn(
          column,
          "is NULL in " + CountedWarning.COUNT + ", though the column is NOT NULL now",
          "if it was added with a default, run ALTER INDEX ALL ON "
              + TSql.name(consumer.table()).sql()
              + " REBUILD (for a heap, ALTER TABLE ... REBUILD)");
    } else if (!isNull && column.hasOtherCodePage()) {
      warn(
          column,
          "has another code page than its database, so its non-ASCII characters may be wrong in "
              + CountedWarning.COUNT,
          "change it to nvarchar");
    }
  }

  private void warn(CatalogColumn column, String what, String fix) {
    ReadSpec table = consumer.table();
    String subject =
        "in the change table of " + table.key() + ", column " + Problem.quote(column.name());
    String fullFix = fix + "; then " + ChangeLogSupport.REPAIR_FIX;
    consumer.warn(ChangeLogSupport.notInLog(table, "change", subject + " " + what, fullFix));
  }

  private void add(Batch batch, int row, ChangeKind change) {
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] < 0
          || (change == ChangeKind.DELETE && !consumer.key().contains(columns.get(i).name()))) {
        consumer.batch().vector(i).addNull();
      } else {
        consumer.batch().vector(i).addFrom(batch.vector(positions[i]), row);
      }
      if (positions[i] < 0 && change == ChangeKind.UPSERT) {
        consumer.warn(
            ChangeLogSupport.missingColumnWarning(consumer.table(), columns.get(i).name()));
      }
    }
    consumer.add(change);
  }
}
