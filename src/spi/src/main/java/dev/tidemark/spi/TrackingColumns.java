package dev.tidemark.spi;

import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.Set;

/** The columns that {@code scd2} and {@code on_delete: soft} add to a table. */
public final class TrackingColumns {
  public static final Column VALID_FROM =
      Column.of("valid_from", DataType.of(TypeKind.TIMESTAMPTZ));
  public static final Column VALID_TO = Column.of("valid_to", DataType.of(TypeKind.TIMESTAMPTZ));
  public static final Column IS_CURRENT = Column.of("is_current", DataType.of(TypeKind.BOOLEAN));
  public static final Column DELETED_AT =
      Column.of("_deleted_at", DataType.of(TypeKind.TIMESTAMPTZ));

  /** The name of that column in tables that the loader pz made. */
  private static final Column PZ_DELETED_AT = DELETED_AT.named("_pz_deleted_at");

  private TrackingColumns() {}

  /** The tracking columns that a load maintains, given the columns that the table has. */
  public static Schema of(SinkLoad load, Set<String> existing) {
    if (load.keepsHistory()) {
      return Schema.of(VALID_FROM, VALID_TO, IS_CURRENT);
    }
    if (load.tracking() == null || load.tracking().onDelete() != OnDelete.SOFT) {
      return Schema.of();
    }
    return Schema.of(deletedAt(existing));
  }

  /** The column that marks soft deletes in a table with these columns. */
  public static Column deletedAt(Set<String> existing) {
    return existing.stream().anyMatch(PZ_DELETED_AT.name()::equalsIgnoreCase)
        ? PZ_DELETED_AT
        : DELETED_AT;
  }
}
