package dev.tidemark.spi.type;

import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A named, typed column. */
public record Column(String name, DataType type, @Nullable NativeType nativeType)
    implements Serializable {
  public static Column of(String name, DataType type) {
    return new Column(name, type, null);
  }

  public TypeKind kind() {
    return type.kind();
  }

  public Column named(String newName) {
    return new Column(newName, type, nativeType);
  }

  /** This column, left in its source's wire format. */
  public Column undecoded() {
    return new Column(name, DataType.of(TypeKind.WIRE), nativeType);
  }

  /** The column's own type, if it came from a database of this dialect. */
  public Optional<String> sqlIn(String dialect) {
    return nativeType != null && nativeType.dialect().equals(dialect)
        ? Optional.of(nativeType.sql())
        : Optional.empty();
  }
}
