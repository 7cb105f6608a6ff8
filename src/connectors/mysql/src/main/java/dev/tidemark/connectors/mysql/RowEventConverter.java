package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcBatchReader;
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

/** Turns the row events of one layout of a table into a follower's rows. */
final class RowEventConverter implements RowEventHandler {
  private static final int ABSENT = -1;

  private final BinlogTableTracker table;
  private final ChangeConsumer follower;
  private final List<BinlogColumnFormat> cells;

  /** For each of the follower's columns, its place in a row. */
  private final int[] places;

  private final @Nullable BinlogValueDecoder[] decoders;
  private final int[] key;
  private final List<CountedWarning> lacking = new ArrayList<>();
  private final RowImage before;
  private final RowImage after;

  /** {@code declared} names the first of the cells. */
  RowEventConverter(
      BinlogTableTracker table,
      List<BinlogColumnFormat> cells,
      List<MySqlColumn> declared,
      ServerValueFormatter server) {
    this.table = table;
    this.cells = cells;
    follower = table.follower();
    List<String> names = declared.stream().map(MySqlColumn::name).toList();
    places = follower.columns().names().stream().mapToInt(names::indexOf).toArray();
    decoders = new BinlogValueDecoder[places.length];
    for (int i = 0; i < places.length; i++) {
      Column wanted = follower.columns().get(i);
      int place = places[i];
      if (place == ABSENT) {
        lacking.add(ChangeLogSupport.lacking(table.read(), wanted.name()));
      } else {
        decoders[i] =
            new BinlogValueDecoder(
                cells.get(place), declared.get(place), wanted.type(), table.table(), server);
      }
    }
    key = follower.key().stream().mapToInt(names::indexOf).toArray();
    before = new RowImage(cells);
    after = new RowImage(cells);
  }

  @Override
  public void accept(Operation operation, boolean checksKeys, ByteBuffer in) {
    if (operation == Operation.PARTIAL_UPDATE) {
      table.stop("an update was logged with binlog_row_value_options = PARTIAL_JSON");
      return;
    }
    table.join();
    boolean hasBefore = operation != Operation.INSERT;
    boolean hasAfter = operation != Operation.DELETE;
    boolean isWhole = RowImage.hasAllColumns(in, cells.size(), hasBefore && hasAfter);
    if (!isWhole || Arrays.stream(key).anyMatch(place -> place == ABSENT)) {
      table.stop(
          isWhole
              ? "some are from before it had its key"
              : "some were logged with a binlog_row_image other than FULL");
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
        if (hasBefore && key.length > 0 && (!hasAfter || movesKey(in))) {
          row(before, values, ChangeKind.DELETE);
        }
        if (hasAfter) {
          row(after, values, ChangeKind.UPSERT);
          lacking.forEach(follower::warn);
        }
      }
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.VALUE_DOES_NOT_FIT) {
        throw e;
      }
      table.fail(e.problem());
    }
  }

  private boolean movesKey(ByteBuffer in) {
    return Arrays.stream(key).anyMatch(place -> before.differs(after, in, place));
  }

  private void row(RowImage image, ByteBuffer values, ChangeKind change) {
    for (int i = 0; i < places.length; i++) {
      Vector into = follower.batch().vector(i);
      String name = follower.columns().get(i).name();
      int place = places[i];
      try {
        if (place == ABSENT
            || image.length(place) < 0
            || (change == ChangeKind.DELETE && !follower.key().contains(name))) {
          into.addNull();
        } else if (!requireNonNull(decoders[i])
            .add(values.position(image.start(place)), image.length(place), into)) {
          follower.warn(JdbcBatchReader.zeroDates(table.read(), name, 1));
        }
      } catch (ValueException e) {
        throw e.in(name, ChangeLogSupport.VALUE_FIX);
      }
    }
    follower.add(change);
  }
}
