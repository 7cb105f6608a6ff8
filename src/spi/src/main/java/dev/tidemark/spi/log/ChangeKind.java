package dev.tidemark.spi.log;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What happened to a row. */
public enum ChangeKind {
  /** The row now has these values. */
  UPSERT(0),
  /** The row with this key is gone. Its other values mean nothing. */
  DELETE(1),
  /**
   * An update whose unchanged values the log left out, and that could not be looked up because the
   * row is gone. A sink applies it only if it has the row's previous values.
   */
  PATCH(2);

  /** Holds a change's {@link #code}. */
  public static final Column KIND = Column.of("tidemark_change", DataType.of(TypeKind.SMALLINT));

  /** When a change was committed. Each transaction has one time, which is later than the last. */
  public static final Column TIME = Column.of("tidemark_time", DataType.of(TypeKind.TIMESTAMPTZ));

  /**
   * The positions, from 0, of the columns that the log left out as unchanged, as in {@code ,2,5,}.
   * It is NULL if there are none. The row's values in those columns were looked up later, so a sink
   * prefers the values that the key had just before the change.
   */
  public static final Column KEPT = Column.of("tidemark_kept", DataType.TEXT);

  private final int code;

  ChangeKind(int code) {
    this.code = code;
  }

  /** What stands for it in a staged row. */
  public int code() {
    return code;
  }

  /** The columns of a table, followed by these three. */
  public static Schema withChangeColumns(Schema columns) {
    return columns.plus(KIND).plus(TIME).plus(KEPT);
  }

  /** The upserts among a batch of changes. A batch that does not hold changes is returned whole. */
  public static Batch upsertsOf(Batch batch) {
    int kinds = batch.schema().columns().indexOf(KIND);
    return kinds < 0 ? batch : batch.where(row -> batch.vector(kinds).getLong(row) == UPSERT.code);
  }

  /** The {@link #KEPT} that names some columns. */
  public static @Nullable String encodeKept(List<Integer> columns) {
    return columns.isEmpty()
        ? null
        : columns.stream().map(String::valueOf).collect(joining(",", ",", ","));
  }

  /** The columns that a {@link #KEPT} names. */
  public static List<Integer> decodeKept(String kept) {
    return Stream.of(kept.split(",", -1))
        .filter(place -> !place.isEmpty())
        .map(Integer::valueOf)
        .toList();
  }
}
