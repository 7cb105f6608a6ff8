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
   * An update that left some values out as unchanged, of a row that the source no longer has, so
   * that they could not be looked up. It counts only where the row before it is known.
   */
  PATCH(2);

  /** Holds a change's {@link #code}. */
  public static final Column KIND = Column.of("tidemark_change", DataType.of(TypeKind.SMALLINT));

  /** When it happened. The changes of one transaction share a time, and later ones have a later. */
  public static final Column TIME = Column.of("tidemark_time", DataType.of(TypeKind.TIMESTAMPTZ));

  /**
   * The columns whose values the log left out as unchanged, by their places from 0, as in {@code
   * ,2,5,}; NULL if there are none. What the row holds there was looked up later, and yields to the
   * value that its key had just before.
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

  /**
   * The rows of a batch that have all their values, which are all of them unless they are changes.
   */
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
