package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcBatchReader;
import dev.tidemark.connectors.mysql.RowEventHandler.Operation;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts the row events of one table layout into rows for a {@link ChangeConsumer}. */
final class RowEventConverter implements RowEventHandler {
  private static final int ABSENT = -1;

  private final BinlogTableTracker table;
  private final ChangeConsumer consumer;
  private final List<BinlogColumnFormat> formats;

  /** The position in a logged row of each column that the consumer wants. */
  private final int[] positions;

  private final @Nullable BinlogValueDecoder[] decoders;
  private final int[] keyPositions;
  private final List<CountedWarning> missingColumnWarnings = new ArrayList<>();
  private final RowImage before;
  private final RowImage after;

  /** {@code declared} may be shorter than {@code formats}, which includes hidden columns. */
  RowEventConverter(
      BinlogTableTracker table,
      List<BinlogColumnFormat> formats,
      List<MySqlColumn> declared,
      ServerValueFormatter server) {
    this.table = table;
    this.formats = formats;
    consumer = table.consumer();
    List<String> names = declared.stream().map(MySqlColumn::name).toList();
    positions = consumer.columns().names().stream().mapToInt(names::indexOf).toArray();
    decoders = new BinlogValueDecoder[positions.length];
    for (int i = 0; i < positions.length; i++) {
      Column wanted = consumer.columns().get(i);
      int position = positions[i];
      if (position == ABSENT) {
        missingColumnWarnings.add(
            ChangeLogSupport.missingColumnWarning(table.read(), wanted.name()));
      } else {
        decoders[i] =
            new BinlogValueDecoder(
                formats.get(position),
                declared.get(position),
                wanted.type(),
                table.table(),
                server);
      }
    }
    keyPositions = consumer.key().stream().mapToInt(names::indexOf).toArray();
    before = new RowImage(formats);
    after = new RowImage(formats);
  }

  @Override
  public void accept(Operation operation, boolean checksKeys, ByteBuffer in) {
    if (operation == Operation.PARTIAL_UPDATE) {
      table.stop("an update was logged with binlog_row_value_options = PARTIAL_JSON");
      return;
    }
    table.beginTransaction();
    boolean hasBefore = operation != Operation.INSERT;
    boolean hasAfter = operation != Operation.DELETE;
    boolean isWhole = RowImage.hasAllColumns(in, formats.size(), hasBefore && hasAfter);
    if (!isWhole || Arrays.stream(keyPositions).anyMatch(position -> position == ABSENT)) {
      table.stop(
          isWhole
              ? "rows were logged before the table had its key columns"
              : "rows were logged with a binlog_row_image other than FULL");
      return;
    }
    ByteBuffer values = in.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    try {
      while (in.hasRemaining()) {
        if (hasBefore) {
          before.read(in);
        }
        if (hasAfter) {
          after.read(in);
        }
        boolean deletes = hasBefore && keyPositions.length > 0 && (!hasAfter || changesKey(in));
        if (deletes) {
          addRow(before, values, ChangeKind.DELETE);
        }
        if (hasAfter) {
          if (deletes || !hasBefore) {
            consumer.markInsert();
          }
          addRow(after, values, ChangeKind.UPSERT);
          missingColumnWarnings.forEach(consumer::warn);
        }
      }
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.VALUE_DOES_NOT_FIT) {
        throw e;
      }
      table.fail(e.problem());
    }
  }

  private boolean changesKey(ByteBuffer in) {
    return Arrays.stream(keyPositions).anyMatch(position -> before.differs(after, in, position));
  }

  private void addRow(RowImage image, ByteBuffer values, ChangeKind change) {
    for (int i = 0; i < positions.length; i++) {
      Vector into = consumer.batch().vector(i);
      String name = consumer.columns().get(i).name();
      int position = positions[i];
      try {
        if (position == ABSENT
            || image.length(position) < 0
            || (change == ChangeKind.DELETE && !consumer.key().contains(name))) {
          into.addNull();
        } else if (!requireNonNull(decoders[i])
            .add(values.position(image.start(position)), image.length(position), into)) {
          consumer.warn(JdbcBatchReader.zeroDates(table.read(), name, 1));
        }
      } catch (ValueException e) {
        throw e.in(name, ChangeLogSupport.VALUE_FIX);
      }
    }
    consumer.add(change);
  }
}
