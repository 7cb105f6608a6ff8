package dev.tidemark.spi.type;

import dev.tidemark.spi.problem.FileLine;
import java.io.Serializable;

/**
 * One entry of {@code columns:}.
 *
 * @param typeName as the user wrote it
 */
public record ColumnDeclaration(String name, String typeName, DataType type, FileLine place)
    implements Serializable {

  /** The column as declared. */
  public Column column() {
    // These spellings say more than the type that carries their values. The rest say the same or,
    // as with a bare decimal, would mean something else to DuckDB.
    boolean exotic =
        typeName.matches("(?is)(interval|timetz|bit|u?hugeint|(enum|struct|map) ?\\().*");
    return new Column(name, type, exotic ? new NativeType(TypeNames.DIALECT, typeName) : null);
  }

  /**
   * Applies this declaration to a source's column, which keeps its type if that is of the same
   * family.
   */
  public Column applyTo(Column own) {
    boolean pinsNumeric = own.kind() == TypeKind.NUMERIC && typeName.contains("(");
    boolean sameFamily = own.kind().family() == type.kind().family();
    return sameFamily && !pinsNumeric ? own : column().named(own.name());
  }
}
