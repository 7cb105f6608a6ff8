package dev.tidemark.core.connector;

import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Kind;
import java.util.stream.Stream;

/** The columns that {@code audit: true} adds. A row in which only these differ has not changed. */
public final class Audit {
  public static final Column LOADED_AT = Column.of("_loaded_at", DataType.of(Kind.TIMESTAMPTZ));
  public static final Column RUN_ID = Column.of("_run_id", DataType.TEXT);
  public static final Column SOURCE_FILE = Column.of("_source_file", DataType.TEXT);

  private Audit() {}

  public static boolean isColumn(String name) {
    return Stream.of(LOADED_AT, RUN_ID, SOURCE_FILE).anyMatch(column -> column.name().equals(name));
  }
}
