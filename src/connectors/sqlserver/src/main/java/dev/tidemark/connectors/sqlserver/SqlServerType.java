package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A T-SQL type, and its mapping to Tidemark's types.
 *
 * @param size its length or precision; {@link #MAX} if that is unlimited, 0 if it has none
 * @param collation empty if it has none, or has the database's
 */
record SqlServerType(String name, int size, int scale, String collation) {
  static final int MAX = -1;
  static final SqlServerType LONG_TEXT = new SqlServerType("nvarchar", MAX, 0, "");
  static final SqlServerType LONG_BINARY = new SqlServerType("varbinary", MAX, 0, "");

  private static final int MAX_CHARACTERS = 4000;
  private static final Pattern SYNTAX =
      Pattern.compile("(?is)(.+?)(?: ?\\( ?(max|\\d+) ?(?:, ?(\\d+) ?)?\\))?(?: COLLATE (\\w+))?");

  /** The types that the write option {@code columns} takes, and nothing else. */
  private static final Pattern DECLARABLE =
      Pattern.compile(
          """
          (?i)bit|(tiny|small|big)?int|(small)?money|real|float|date|(small)?datetime\
          |uniqueidentifier|xml|(time|datetime2|datetimeoffset)( ?\\([0-7]\\))?\
          |(decimal|numeric) ?\\(\\d\\d?(, ?\\d\\d?)?\\)|(var)?binary ?\\([1-9]\\d{0,3}\\)|varbinary ?\\(max\\)\
          |(n?(var)?char ?\\([1-9]\\d{0,3}\\)|n?varchar ?\\(max\\))( COLLATE \\w{1,128})?\
          """);

  /** Parses a type. The deprecated types text, ntext and image become their replacements. */
  static SqlServerType parse(String sql) {
    Matcher parts = SYNTAX.matcher(sql);
    if (!parts.matches()) {
      throw new IllegalArgumentException(sql);
    }
    String name = parts.group(1).toLowerCase(Locale.ROOT);
    String collation = requireNonNullElse(parts.group(4), "");
    String first = requireNonNullElse(parts.group(2), "");
    int size = first.isEmpty() ? 0 : first.equalsIgnoreCase("max") ? MAX : Integer.parseInt(first);
    return switch (name) {
      case "timestamp" -> new SqlServerType("rowversion", 0, 0, "");
      case "text" -> new SqlServerType("varchar", MAX, 0, collation);
      case "ntext" -> LONG_TEXT.collated(collation);
      case "image" -> LONG_BINARY;
      case "time", "datetime2", "datetimeoffset" ->
          new SqlServerType(name, 0, first.isEmpty() ? 7 : size, "");
      default ->
          new SqlServerType(
              name, size, Integer.parseInt(requireNonNullElse(parts.group(3), "0")), collation);
    };
  }

  static Optional<SqlServerType> declared(String written) {
    return Optional.of(written.strip())
        .filter(DECLARABLE.asMatchPredicate())
        .map(SqlServerType::parse);
  }

  /** Returns the type for a column from another system. A type with no match is stored as text. */
  static SqlServerType of(DataType type) {
    return parse(
        switch (type.kind()) {
          case BOOLEAN -> "bit";
          case INTEGER -> "int";
          case SMALLINT, BIGINT, DECIMAL, DATE -> type.toString();
          case FLOAT -> "real";
          case DOUBLE -> "float";
          case UUID -> "uniqueidentifier";
          case BINARY, WIRE -> "varbinary(max)";
          case TIME -> "time(6)";
          case TIMESTAMP -> "datetime2(6)";
          case TIMESTAMPTZ -> "datetimeoffset(6)";
          case TEXT, JSON, NUMERIC, LIST -> "nvarchar(max)";
        });
  }

  boolean is(String... names) {
    return List.of(names).contains(name);
  }

  boolean isText() {
    return is("char", "varchar", "nchar", "nvarchar");
  }

  boolean isBinary() {
    return dataType().kind() == TypeKind.BINARY;
  }

  boolean hasFraction() {
    return is("time", "datetime2", "datetimeoffset");
  }

  SqlServerType collated(String other) {
    return new SqlServerType(name, size, scale, isText() ? other : "");
  }

  SqlServerType sized(int length) {
    return new SqlServerType(name, length, scale, collation);
  }

  DataType dataType() {
    return switch (name) {
      case "decimal", "numeric" -> DataType.decimal(size, scale);
      case "money" -> DataType.decimal(19, 4);
      case "smallmoney" -> DataType.decimal(10, 4);
      default ->
          DataType.of(
              switch (name) {
                case "bit" -> TypeKind.BOOLEAN;
                case "tinyint", "smallint" -> TypeKind.SMALLINT;
                case "int" -> TypeKind.INTEGER;
                case "bigint" -> TypeKind.BIGINT;
                case "real" -> TypeKind.FLOAT;
                case "float" -> TypeKind.DOUBLE;
                case "uniqueidentifier" -> TypeKind.UUID;
                case "binary", "varbinary", "rowversion", "geography", "geometry" ->
                    TypeKind.BINARY;
                case "date" -> TypeKind.DATE;
                case "time" -> TypeKind.TIME;
                case "smalldatetime", "datetime", "datetime2" -> TypeKind.TIMESTAMP;
                case "datetimeoffset" -> TypeKind.TIMESTAMPTZ;
                case "json" -> TypeKind.JSON;
                default -> TypeKind.TEXT;
              });
    };
  }

  /**
   * Returns a source column. Tidemark's times have six digits, so seven digits are read as text.
   */
  Column column(String columnName) {
    return new Column(
        columnName,
        hasFraction() && scale == 7 ? DataType.TEXT : dataType(),
        is("json", "vector") ? null : new NativeType(SqlServerConnector.NAME, toString()));
  }

  /** Returns the type to use in the stage, which bulk copy can fill without losing anything. */
  SqlServerType staged() {
    return switch (name) {
      case "char", "varchar", "nchar", "nvarchar" ->
          new SqlServerType("nvarchar", size > MAX_CHARACTERS ? MAX : size, 0, collation);
      case "binary", "varbinary" -> LONG_BINARY.sized(size);
      case "rowversion" -> LONG_BINARY.sized(Long.BYTES);
      case "datetime" -> parse("datetime2(3)");
      case "smalldatetime" -> parse("datetime2(0)");
      case "numeric", "time", "datetime2", "datetimeoffset" -> this;
      default -> of(dataType());
    };
  }

  /**
   * Returns SQL that casts a value to this type. Text first gets the collation, for its code page.
   */
  String cast(String function, String value) {
    String collated =
        collation.isEmpty()
            ? value
            : function + "(" + value + " AS " + wide() + ") COLLATE " + collation;
    return function + "(" + collated + " AS " + collated("") + ")";
  }

  /**
   * Returns SQL that compares a value exactly. In any collation, SQL Server ignores trailing spaces
   * in text and trailing zeros in binary values.
   */
  String exact(String value) {
    if (is("datetimeoffset")) {
      return "CAST(" + value + " AS varchar(40))";
    }
    if (!isBinary() && dataType().kind() != TypeKind.TEXT && dataType().kind() != TypeKind.JSON) {
      return value;
    }
    String bytes =
        !is("vector") && size > 0 && size < MAX_CHARACTERS
            ? "varbinary(" + 2 * size + ")"
            : "varbinary(max)";
    return "CAST("
        + (isBinary() ? value : "CAST(" + value + " AS " + wide() + ")")
        + " AS "
        + bytes
        + ") + 0x01";
  }

  /**
   * Returns a Unicode type that holds this type's text. It avoids the slow nvarchar(max) if it can.
   */
  SqlServerType wide() {
    return isText() && size > 0 && size <= MAX_CHARACTERS
        ? LONG_TEXT.sized(MAX_CHARACTERS)
        : LONG_TEXT;
  }

  @Override
  public String toString() {
    String arguments =
        is("decimal", "numeric")
            ? size + "," + scale
            : hasFraction()
                ? Integer.toString(scale)
                : size == MAX ? "max" : size == 0 ? "" : Integer.toString(size);
    return name
        + (arguments.isEmpty() ? "" : "(" + arguments + ")")
        + (collation.isEmpty() ? "" : " COLLATE " + collation);
  }
}
