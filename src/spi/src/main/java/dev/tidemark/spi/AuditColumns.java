package dev.tidemark.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that {@code audit: true} adds. A row in which only these differ has not changed. */
public final class AuditColumns {
  public static final Column LOADED_AT = Column.of("_loaded_at", DataType.of(TypeKind.TIMESTAMPTZ));
  public static final Column RUN_ID = Column.of("_run_id", DataType.TEXT);
  public static final Column SOURCE_FILE = Column.of("_source_file", DataType.TEXT);

  private AuditColumns() {}

  public static boolean isColumn(String name) {
    return Stream.of(LOADED_AT, RUN_ID, SOURCE_FILE).anyMatch(column -> column.name().equals(name));
  }

  /**
   * The values of one audit column for some number of rows. {@code file} is null if it is not
   * known.
   */
  public static Vector values(Column column, int rows, RunIdentity run, @Nullable String file) {
    if (column.equals(LOADED_AT)) {
      long micros = ChronoUnit.MICROS.between(Instant.EPOCH, run.startedAt());
      return Vector.of(column.type(), rows, row -> micros);
    }
    String text = column.equals(RUN_ID) ? run.id() : file;
    if (text == null) {
      return Vector.nulls(column.type(), rows);
    }
    Vector vector = new Vector(column.type());
    byte[] bytes = text.getBytes(UTF_8);
    while (vector.size() < rows) {
      vector.addBytes(bytes);
    }
    return vector;
  }
}
