package dev.tidemark.testing.sqlserver;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * A T-SQL type.
 *
 * @param size the length, which is {@link #MAX} if unlimited, or the precision
 * @param collation empty unless it is text
 */
record SqlType(String name, int size, int scale, String collation) {
  /** Where two types meet, the later one wins. */
  private static final List<String> PRECEDENCE =
      List.of(
          "binary",
          "varbinary",
          "char",
          "varchar",
          "nchar",
          "nvarchar",
          "uniqueidentifier",
          "timestamp",
          "image",
          "text",
          "ntext",
          "bit",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "smallmoney",
          "money",
          "decimal",
          "numeric",
          "real",
          "float",
          "time",
          "date",
          "smalldatetime",
          "datetime",
          "datetime2",
          "datetimeoffset",
          "xml");

  static final int MAX = -1;
  static final String DEFAULT_COLLATION = "SQL_Latin1_General_CP1_CI_AS";
  static final SqlType BIT = of("bit");
  static final SqlType INT = of("int");
  static final SqlType BIGINT = of("bigint");
  static final SqlType FLOAT = of("float");
  static final SqlType NAME = text("nvarchar", 128);
  static final SqlType LONG_TEXT = text("nvarchar", MAX);
  static final SqlType VERSION = new SqlType("binary", 8, 0, "");
  static final SqlType DATETIME2 = new SqlType("datetime2", 0, 7, "");

  /** Types that hold their values in one Java class and one H2 type. */
  enum Family {
    WHOLE(Long.class, "BIGINT"),
    EXACT(BigDecimal.class, "NUMERIC"),
    APPROXIMATE(Double.class, "DOUBLE PRECISION"),
    TEXT(String.class, "VARCHAR"),
    BINARY(byte[].class, "VARBINARY"),
    GUID(UUID.class, "UUID"),
    DATE(LocalDate.class, "DATE"),
    TIME(LocalTime.class, "TIME(9)"),
    MOMENT(LocalDateTime.class, "TIMESTAMP(9)"),
    ZONED(OffsetDateTime.class, "TIMESTAMP(9) WITH TIME ZONE");

    final Class<?> holder;
    final String h2;

    Family(Class<?> holder, String h2) {
      this.holder = holder;
      this.h2 = h2;
    }
  }

  static SqlType of(String name) {
    return declared(name, List.of(), 1);
  }

  static SqlType text(String name, int size) {
    return new SqlType(name, size, 0, DEFAULT_COLLATION);
  }

  /** A type as it is written. A missing length is {@code usualLength}. */
  static SqlType declared(String spelling, List<Integer> numbers, int usualLength) {
    String name = spelling.toLowerCase(Locale.ROOT);
    int first = numbers.isEmpty() ? usualLength : numbers.get(0);
    return switch (name) {
      case "sysname" -> NAME;
      case "integer" -> of("int");
      case "rowversion", "timestamp" -> new SqlType("timestamp", 8, 0, "");
      case "money" -> new SqlType(name, 19, 4, "");
      case "smallmoney" -> new SqlType(name, 10, 4, "");
      case "text", "ntext", "xml" -> text(name, MAX);
      case "image" -> new SqlType(name, MAX, 0, "");
      case "float" -> new SqlType(!numbers.isEmpty() && first <= 24 ? "real" : name, 0, 0, "");
      case "char", "varchar" -> text(name, limited(first, 8000, 131));
      case "nchar", "nvarchar" -> text(name, limited(first, 4000, 131));
      case "binary", "varbinary" -> new SqlType(name, limited(first, 8000, 131), 0, "");
      case "decimal", "numeric" ->
          new SqlType(
              name,
              numbers.isEmpty() ? 18 : limited(first, 38, 2750),
              numbers.size() < 2 ? 0 : limited(numbers.get(1), first, 183),
              "");
      case "time", "datetime2", "datetimeoffset" ->
          new SqlType(name, 0, numbers.isEmpty() ? 7 : limited(first, 7, 1002), "");
      default -> {
        if (!PRECEDENCE.contains(name) || !numbers.isEmpty()) {
          throw new SqlError(2715, "Cannot find data type " + spelling + ".");
        }
        yield new SqlType(name, 0, 0, "");
      }
    };
  }

  private static int limited(int size, int most, int error) {
    if (size > most) {
      throw new SqlError(
          error, "The size (" + size + ") exceeds the maximum allowed (" + most + ").");
    }
    return size;
  }

  Family family() {
    return switch (name) {
      case "bit", "tinyint", "smallint", "int", "bigint" -> Family.WHOLE;
      case "decimal", "numeric", "money", "smallmoney" -> Family.EXACT;
      case "real", "float" -> Family.APPROXIMATE;
      case "binary", "varbinary", "image", "timestamp" -> Family.BINARY;
      case "uniqueidentifier" -> Family.GUID;
      case "date" -> Family.DATE;
      case "time" -> Family.TIME;
      case "smalldatetime", "datetime", "datetime2" -> Family.MOMENT;
      case "datetimeoffset" -> Family.ZONED;
      default -> Family.TEXT;
    };
  }

  boolean is(String... names) {
    return List.of(names).contains(name);
  }

  boolean isText() {
    return family() == Family.TEXT;
  }

  boolean isNumber() {
    return Number.class.isAssignableFrom(family().holder);
  }

  boolean isUnicode() {
    return is("nchar", "nvarchar", "ntext", "xml");
  }

  boolean outranks(SqlType other) {
    return PRECEDENCE.indexOf(name) > PRECEDENCE.indexOf(other.name);
  }

  SqlType collated(String other) {
    return new SqlType(name, size, scale, isText() ? other : "");
  }

  SqlType sized(int length) {
    return new SqlType(name, length, scale, collation);
  }

  void requireComparable() {
    if (is("text", "ntext", "image", "xml")) {
      throw new SqlError(306, "The " + name + " data type cannot be compared or sorted.");
    }
  }

  /** The most bytes that a value takes, or {@link #MAX}. */
  int bytes() {
    int clock = scale <= 2 ? 3 : scale <= 4 ? 4 : 5;
    return switch (name) {
      case "bit", "tinyint" -> 1;
      case "smallint" -> 2;
      case "date" -> 3;
      case "int", "real", "smallmoney", "smalldatetime" -> 4;
      case "bigint", "float", "money", "datetime" -> 8;
      case "uniqueidentifier" -> 16;
      case "decimal", "numeric" -> 17;
      case "time" -> clock;
      case "datetime2" -> clock + 3;
      case "datetimeoffset" -> clock + 5;
      default -> isUnicode() && size != MAX ? size * 2 : size;
    };
  }

  String h2() {
    return switch (family()) {
      case EXACT -> "NUMERIC(60, " + scale + ")";
      case TEXT ->
          collation.toUpperCase(Locale.ROOT).contains("_CI_") ? "VARCHAR_IGNORECASE" : "VARCHAR";
      default -> family().h2;
    };
  }

  /** As the catalog spells it. */
  @Override
  public String toString() {
    return switch (name) {
      case "decimal", "numeric" -> name + "(" + size + "," + scale + ")";
      case "time", "datetime2", "datetimeoffset" -> name + "(" + scale + ")";
      case "char", "varchar", "nchar", "nvarchar", "binary", "varbinary" ->
          name + "(" + (size == MAX ? "max" : Integer.toString(size)) + ")";
      default -> name;
    };
  }
}
