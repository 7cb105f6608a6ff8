package dev.tidemark.connectors.sqlite;

import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Maps between SQLite's declared types and Tidemark's types, and converts their values. */
final class SqliteTypes {
  /** The significant digits that survive being stored as a REAL. */
  private static final int REAL_DIGITS = 15;

  /** How SQLite converts a value that is stored in a column. */
  enum Affinity {
    NUMERIC,
    REAL,
    TEXT,
    NONE;

    static Affinity of(String declared) {
      String type = declared.toUpperCase(Locale.ROOT);
      if (type.contains("INT")) {
        return NUMERIC;
      }
      if (type.matches(".*(CHAR|CLOB|TEXT).*")) {
        return TEXT;
      }
      if (type.isEmpty() || type.contains("BLOB") || type.equals("ANY")) {
        return NONE;
      }
      return type.matches(".*(REAL|FLOA|DOUB).*") ? REAL : NUMERIC;
    }
  }

  private SqliteTypes() {}

  /** Returns the type for a declaration, or empty if it must be inferred from the values. */
  static Optional<DataType> parse(String declared) {
    String type = declared.toLowerCase(Locale.ROOT).replace("_text", "");
    if (type.matches(
        "(numeric|decimal) ?\\(.*|bool(ean)?|date|time|datetime|timestamp(tz)?|json|uuid")) {
      return TypeNames.parse(type).or(() -> Optional.of(DataType.of(TypeKind.NUMERIC)));
    }
    if (declared.equalsIgnoreCase("NUMERIC_TEXT")) {
      return Optional.of(DataType.of(TypeKind.NUMERIC));
    }
    return Optional.ofNullable(
        switch (Affinity.of(declared)) {
          case NUMERIC -> type.contains("int") ? DataType.of(TypeKind.BIGINT) : null;
          case REAL -> DataType.of(TypeKind.DOUBLE);
          case TEXT -> DataType.TEXT;
          case NONE -> type.contains("blob") ? DataType.of(TypeKind.BINARY) : null;
        });
  }

  /**
   * A name that ends in _TEXT gets text affinity, which keeps SQLite from rounding a long number.
   */
  static String of(Column column) {

    return column.sqlIn(SqliteConnector.NAME).orElseGet(() -> of(column.type()));
  }

  private static String of(DataType type) {
    return switch (type.kind()) {
      case SMALLINT, INTEGER, BIGINT -> "BIGINT";
      case FLOAT, DOUBLE -> "REAL";
      case DECIMAL ->
          (type.precision() <= REAL_DIGITS ? "DECIMAL" : "DECIMAL_TEXT")
              + Strings.format("(%s,%s)", type.precision(), type.scale());
      case NUMERIC -> "NUMERIC_TEXT";
      case JSON, LIST -> "JSON_TEXT";
      case TEXT -> "TEXT";
      default -> type.toString().toUpperCase(Locale.ROOT);
    };
  }

  /** Adds a value from the driver, or throws if the vector's type cannot hold it exactly. */
  static void add(Vector vector, @Nullable Object value) {
    TypeKind kind = vector.type().kind();
    if (value == null) {
      vector.addNull();
    } else if (value instanceof byte[] bytes) {
      if (kind == TypeKind.BINARY) {
        vector.addBytes(bytes);
      } else {
        String hex = HexFormat.of().formatHex(bytes);
        ValueParser.add(vector, kind == TypeKind.UUID ? hex : "\\x" + hex);
      }
    } else if (value instanceof Double real) {
      if (kind == TypeKind.DOUBLE) {
        vector.addDouble(real);
      } else {
        ValueParser.add(vector, ValueFormatter.of(real));
      }
    } else if (kind == TypeKind.BIGINT && value instanceof Number integer) {
      vector.addLong(integer.longValue());
    } else if (kind == TypeKind.BINARY) {
      vector.addString(value.toString());
    } else {
      ValueParser.add(vector, value.toString());
    }
  }

  /** Returns a value as the Java type that the driver expects. */
  static @Nullable Object get(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (vector.type().kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> vector.getLong(row);
      case FLOAT, DOUBLE -> {
        if (Double.isNaN(vector.getDouble(row))) {
          throw new ValueException("NaN, which SQLite would store as NULL");
        }
        yield vector.getDouble(row);
      }
      case BINARY -> vector.getBytes(row);
      default -> ValueFormatter.of(vector, row);
    };
  }
}
