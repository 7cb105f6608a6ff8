package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column as an ALTER TABLE defines it.
 *
 * @param hasDefault whether a default other than NULL is given
 * @param after the column in the AFTER clause; empty for FIRST, and null if there is neither
 */
record ColumnDefinition(MySqlColumn column, boolean hasDefault, @Nullable String after) {
  private static final int FLOAT_BITS = 24;
  private static final int DECIMAL_DIGITS = 10;

  /** Reads a name, a type and its attributes. {@code charset} is the table's default. */
  static ColumnDefinition read(SqlTokens in, String charset, BinlogStatement statement) {
    return new Parser(in, charset).read(statement);
  }

  /** Whether existing rows get a value other than NULL when the column is added. */
  boolean fillsRows() {
    return hasDefault || column.notNull() || column.autoIncrement() || column.generated();
  }

  /** The character set that the next tokens name, directly or through a collation. */
  static Optional<String> readCharset(SqlTokens in) {
    if (!in.accept("CHARACTER|CHAR", "SET") && !in.accept("CHARSET|COLLATE")) {
      return Optional.empty();
    }
    in.accept("=");
    // MariaDB's uca collations work with any character set, so they do not name one.
    return Optional.of(in.nextWord().replaceFirst("_.*", ""))
        .filter(name -> !name.matches("default|uca\\d+"))
        .map(ColumnType::charsetName);
  }

  private static final class Parser {
    private final SqlTokens in;
    private String charset;
    private String comment = "";
    private @Nullable String after;
    private boolean isUnsigned;
    private boolean notNull;
    private boolean autoIncrement;
    private boolean generated;
    private boolean hasDefault;

    Parser(SqlTokens in, String charset) {
      this.in = in;
      this.charset = charset;
    }

    ColumnDefinition read(BinlogStatement statement) {
      String name = in.next();
      String base = readBase(statement);
      List<SqlTokens> arguments = in.list();
      List<String> members = List.of();
      long size = 0;
      int scale = 0;
      if (base.matches("enum|set")) {
        members = arguments.stream().map(Parser::readMember).toList();
      } else if (!arguments.isEmpty() && arguments.get(0).isAt("\\d{1,10}")) {
        size = Long.parseLong(arguments.get(0).next());
        scale = arguments.size() > 1 ? Integer.parseInt(arguments.get(1).next()) : 0;
      } else if (base.matches("char|binary|bit|decimal")) {
        size = base.equals("decimal") ? DECIMAL_DIGITS : 1;
      }
      if (base.equals("float") && arguments.size() == 1) {
        base = size > FLOAT_BITS ? "double" : base;
        size = 0;
      }
      while (in.hasNext()) {
        readAttribute();
      }
      boolean isText = MySqlTypes.isText(base);
      boolean isDisplayWidth = MySqlTypes.bits(base) > 0 || base.equals("year");
      ColumnType type =
          new ColumnType(
              base,
              isDisplayWidth ? 0 : size,
              scale,
              isUnsigned,
              isText ? "utf8mb4" : "",
              members,
              comment);
      String sql = (isText ? type.withCharset(charset) : type).sql();
      return new ColumnDefinition(
          new MySqlColumn(name, sql, notNull, autoIncrement, generated), hasDefault, after);
    }

    /** Reads a type's name, and replaces a synonym with the name that the catalog uses. */
    private String readBase(BinlogStatement statement) {
      if (in.accept("NATIONAL") || in.isAt("NCHAR|NVARCHAR")) {
        charset = "utf8mb3";
      }
      if (in.accept("N?CHAR|CHARACTER", "VARYING|VARCHAR")) {
        return "varchar";
      }
      if (in.accept("LONG", "VARBINARY")) {
        return "mediumblob";
      }
      String word = in.nextWord();
      if (word.equals("serial")) {
        isUnsigned = true;
        autoIncrement = true;
      }
      return switch (word) {
        case "bool", "boolean", "int1" -> "tinyint";
        case "int2" -> "smallint";
        case "int3", "middleint" -> "mediumint";
        case "integer", "int4" -> "int";
        case "int8", "serial" -> "bigint";
        case "dec", "numeric", "fixed", "number" -> "decimal";
        case "float4" -> "float";
        case "float8" -> "double";
        case "real" -> statement.takesRealForFloat() ? "float" : "double";
        case "character", "nchar" -> "char";
        case "nvarchar", "varcharacter", "varchar2" -> "varchar";
        case "long" -> "mediumtext";
        case "clob" -> "longtext";
        case "raw" -> "varbinary";
        default -> {
          in.accept("PRECISION");
          yield word;
        }
      };
    }

    /** A member is a string, or bytes in hex. The server drops the spaces at its end. */
    private static String readMember(SqlTokens member) {
      if (member.isAt("0X(\\p{XDigit}{2})+") || member.accept("X")) {
        return new String(
            HexFormat.of().parseHex(member.nextWord().replaceFirst("^0x", "")), UTF_8);
      }
      return member.next().replaceFirst(" +$", "");
    }

    private void readAttribute() {
      if (in.isAt("CHARACTER|CHAR", "SET") || in.isAt("CHARSET|COLLATE")) {
        charset = readCharset(in).orElse(charset);
      } else if (in.accept("ASCII")) {
        charset = "latin1";
      } else if (in.accept("UNICODE")) {
        charset = "ucs2";
      } else if (in.accept("BYTE")) {
        charset = "";
      } else if (in.accept("UNSIGNED|ZEROFILL")) {
        isUnsigned = true;
      } else if (in.accept("NOT", "NULL") || in.accept("PRIMARY")) {
        notNull = true;
      } else if (in.accept("AUTO_INCREMENT") || in.accept("SERIAL", "DEFAULT", "VALUE")) {
        autoIncrement = true;
      } else if (in.accept("AS")) {
        generated = true;
      } else if (in.accept("DEFAULT")) {
        hasDefault |= !in.isAt("NULL");
      } else if (in.accept("COMMENT")) {
        comment = in.next();
      } else if (in.accept("FIRST")) {
        after = "";
      } else if (in.accept("AFTER")) {
        after = in.next();
      } else if (in.accept("REFERENCES|\\.")) {
        in.next();
      } else {
        in.skip();
      }
    }
  }
}
