package dev.tidemark.spi.spec;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * What a table that a mirror creates takes over from its source. It is stored with an open commit.
 *
 * @param primaryKey the key of a table that has no merge key; may be empty
 * @param required the columns that are NOT NULL
 * @param enums by column, the PostgreSQL enum types
 */
public record TableConstraints(
    List<String> primaryKey,
    List<String> required,
    List<Index> indexes,
    Map<String, EnumType> enums)
    implements Serializable {
  public static final TableConstraints NONE =
      new TableConstraints(List.of(), List.of(), List.of(), Map.of());

  /** An index on whole columns and on all rows. */
  public record Index(List<String> columns, boolean unique) implements Serializable {}

  /** An enum type with its labels in order. With {@code array}, the column holds arrays of it. */
  public record EnumType(String name, List<String> labels, boolean array) implements Serializable {}
}
