package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maps MySQL's types to ours and back. If MySQL has no matching type, the column's comment names
 * our type, so that the column is read back as the type that was written.
 */
final class MySqlTypes {
  static final String COLLATE = " COLLATE ";

  private static final String TAG = "tidemark: ";
  private static final Pattern TAGGED =
      Pattern.compile(" COMMENT '" + TAG + "([a-z0-9(),\\[\\]]+)'$");
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+),(\\d+)\\).*");
  private static final Pattern INTEGER =
      Pattern.compile("(tiny|small|medium|big)?int(?:eger)?\\b.*");

  private static final Pattern BINARY =
      Pattern.compile(".*(binary|blob)|vector|geom.*|(multi)?(point|linestring|polygon)");

  private MySqlTypes() {}

  /** Writes a type in the same way for every server, without its display width. */
  static String normalise(String type, String collation) {
    String bare =
        type.matches("(?s)(enum|set)\\(.*") || type.equals("tinyint(1)")
            ? type
            : type.replaceFirst("(int|year)\\(\\d+\\)", "$1")
                .replace(" zerofill", "")
                .replaceFirst(" /\\*.*\\*/", "");
    return bare + (collation.isEmpty() ? "" : COLLATE + collation);
  }

  static String withComment(String type, String comment) {
    String tagged = type + " COMMENT '" + comment + "'";
    return comment.startsWith(TAG) && tag(tagged).isPresent() ? tagged : type;
  }

  private static Optional<DataType> tag(String type) {
    return Optional.of(TAGGED.matcher(type))
        .filter(Matcher::find)
        .flatMap(tag -> TypeNames.parse(tag.group(1)));
  }

  private static String tagged(String sql, DataType type) {
    return withComment(sql, TAG + TypeNames.exact(type));
  }

  /** The first word of a type, such as {@code varchar}. */
  static String base(String type) {
    return type.replaceFirst("(?s)[ (].*", "");
  }

  static boolean isText(String type) {
    return base(type).matches("(var)?char|.*text|enum|set|json");
  }

  /** How many bits an integer type has; 0 for any other type. */
  static int bits(String type) {
    Matcher integer = INTEGER.matcher(type);
    if (!integer.matches()) {
      return 0;
    }
    return switch (requireNonNullElse(integer.group(1), "")) {
      case "tiny" -> 8;
      case "small" -> 16;
      case "medium" -> 24;
      case "big" -> 64;
      default -> 32;
    };
  }

  static boolean isUnsigned(String type) {
    return type.contains(" unsigned");
  }

  /** Our type for a MySQL type. A type that we do not have is read as text. */
  static DataType parse(String type) {
    return tag(type).orElseGet(() -> stored(type));
  }

  /** Like {@link #parse}, but ignores a type that the comment names. */
  static DataType stored(String type) {
    Matcher decimal = DECIMAL.matcher(type);
    if (decimal.matches()) {
      return DataType.decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    }
    int bits =
        type.startsWith("bit(")
            ? Integer.parseInt(type.replaceAll("\\D", "")) + 1
            : bits(type) == 0 ? 0 : bits(type) + (isUnsigned(type) ? 1 : 0);
    if (bits > Long.SIZE) {
      return DataType.decimal(20, 0);
    }
    if (bits > 0) {
      return DataType.of(
          type.equals("bit(1)")
              ? TypeKind.BOOLEAN
              : bits <= Short.SIZE
                  ? TypeKind.SMALLINT
                  : bits <= Integer.SIZE ? TypeKind.INTEGER : TypeKind.BIGINT);
    }
    return DataType.of(
        switch (base(type)) {
          case "year" -> TypeKind.SMALLINT;
          case "float" -> TypeKind.FLOAT;
          case "double" -> TypeKind.DOUBLE;
          case "json" -> TypeKind.JSON;
          case "uuid" -> TypeKind.UUID;
          case "date" -> TypeKind.DATE;
          case "time" -> TypeKind.TIME;
          case "datetime" -> TypeKind.TIMESTAMP;
          case "timestamp" -> TypeKind.TIMESTAMPTZ;
          default -> BINARY.matcher(base(type)).matches() ? TypeKind.BINARY : TypeKind.TEXT;
        });
  }

  /** The type that a new table gives a column from another kind of system. */
  static String of(DataType type, MySqlServerFeatures features) {
    String text = "longtext" + COLLATE + features.exactCollation();
    return switch (type.kind()) {
      case BOOLEAN -> tagged("tinyint(1)", type);
      case INTEGER -> "int";
      case TEXT -> text;
      case BINARY -> "longblob";
      case TIME -> "time(6)";
      case TIMESTAMP -> "datetime(6)";
      // MySQL's own zoned type ends in 2038.
      case TIMESTAMPTZ -> tagged("datetime(6)", type);
      case UUID -> tagged("char(36)" + COLLATE + "ascii_bin", type);
      // MySQL's json would round a long number. MariaDB's keeps the text.
      case JSON -> features.isMariaDb() ? "json" : tagged(text, type);
      case NUMERIC, LIST -> tagged(text, type);
      // MySQL keeps at most 30 digits after the point.
      case DECIMAL -> type.scale() > 30 ? tagged(text, type) : type.toString();
      default -> type.toString();
    };
  }

  /** The collation that a type names, if it names one. */
  static Optional<String> collation(String type) {
    int at = type.lastIndexOf(COLLATE);
    return at < 0 || !isText(type)
        ? Optional.empty()
        : Optional.of(base(type.substring(at + COLLATE.length())));
  }
}
