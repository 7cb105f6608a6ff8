package dev.tidemark.spi.type;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DuckDB's type names, which are also the names that {@code columns:} takes. */
public final class TypeNames {
  public static final String DIALECT = "duckdb";

  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric) ?\\( ?(\\d{1,3}) ?(?:, ?(\\d{1,3}) ?)?\\)");
  private static final Pattern LIST = Pattern.compile("(.+)\\[\\d*]", Pattern.DOTALL);
  private static final Pattern NESTED =
      Pattern.compile("(?:struct|map|union) ?\\(.*\\)|variant", Pattern.DOTALL);
  private static final Pattern AS_TEXT =
      Pattern.compile(
          "(?:enum|varchar|char) ?\\(.*\\)|interval|bit|bitstring|timetz|time with time"
              + " zone|time_ns",
          Pattern.DOTALL);

  private TypeNames() {}

  /** The type that holds a DuckDB type's values, or nothing if the name is unknown. */
  public static Optional<DataType> parse(String typeName) {
    String name = typeName.strip().toLowerCase(Locale.ROOT);
    Matcher list = LIST.matcher(name);
    if (list.matches()) {
      return parse(list.group(1)).map(DataType::listOf);
    }
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      int scale = decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2));
      return Optional.of(DataType.decimal(Integer.parseInt(decimal.group(1)), scale))
          .filter(type -> type.kind() == TypeKind.DECIMAL);
    }
    if (NESTED.matcher(name).matches()) {
      return Optional.of(DataType.of(TypeKind.JSON));
    }
    return AS_TEXT.matcher(name).matches()
        ? Optional.of(DataType.TEXT)
        : Optional.ofNullable(plain(name));
  }

  private static @Nullable DataType plain(String name) {
    return switch (name) {
      case "boolean", "bool", "logical" -> DataType.of(TypeKind.BOOLEAN);
      case "tinyint", "int1", "utinyint", "smallint", "int2", "short" ->
          DataType.of(TypeKind.SMALLINT);
      case "int", "integer", "int4", "signed", "usmallint" -> DataType.of(TypeKind.INTEGER);
      case "bigint", "int8", "long", "uinteger" -> DataType.of(TypeKind.BIGINT);
      case "ubigint" -> DataType.decimal(20, 0);
      case "hugeint", "int128" -> DataType.decimal(DataType.MAX_PRECISION, 0);
      case "uhugeint", "bignum", "varint" -> DataType.of(TypeKind.NUMERIC);
      case "float", "float4", "real" -> DataType.of(TypeKind.FLOAT);
      case "double", "float8", "double precision" -> DataType.of(TypeKind.DOUBLE);
      case "decimal", "numeric" -> DataType.DEFAULT_DECIMAL;
      case "varchar", "text", "string", "char", "bpchar" -> DataType.TEXT;
      case "json" -> DataType.of(TypeKind.JSON);
      case "uuid" -> DataType.of(TypeKind.UUID);
      case "blob", "bytea", "binary", "varbinary" -> DataType.of(TypeKind.BINARY);
      case "date" -> DataType.of(TypeKind.DATE);
      case "time" -> DataType.of(TypeKind.TIME);
      case "timestamp",
          "datetime",
          "timestamp_s",
          "timestamp_ms",
          "timestamp_ns",
          "timestamp without time zone" ->
          DataType.of(TypeKind.TIMESTAMP);
      case "timestamptz", "timestamp with time zone" -> DataType.of(TypeKind.TIMESTAMPTZ);
      default -> null;
    };
  }

  /**
   * A name that {@link #parse} reads back as this very type. A bare {@code numeric} would be a
   * decimal.
   */
  public static String exact(DataType type) {
    return type.toString().replace("numeric", "bignum");
  }

  /** The DuckDB type that holds this type's values. */
  public static String of(DataType type) {
    return switch (type.kind()) {
      case NUMERIC -> "VARCHAR";
      case LIST -> of(type.item()) + "[]";
      case TIMESTAMPTZ -> "TIMESTAMP WITH TIME ZONE";
      default -> type.toString().toUpperCase(Locale.ROOT);
    };
  }

  /** The type that a column has in DuckDB: its own, if it came from there. */
  public static String of(Column column) {
    return column.sqlIn(DIALECT).orElseGet(() -> of(column.type()));
  }
}
