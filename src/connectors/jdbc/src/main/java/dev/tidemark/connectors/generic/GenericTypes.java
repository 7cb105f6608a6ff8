package dev.tidemark.connectors.generic;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.TypeKind;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One database's types and ours, in both directions, from the driver's list of types. */
final class GenericTypes {
  private static final Pattern PARAMETERS = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");
  private static final int MICROSECOND_DIGITS = 6;
  private static final int KEY_CHARACTERS = 500;

  /** One row of the driver's list, which puts the likeliest first among those of one code. */
  private record Known(String name, int code, long precision, int scale, boolean takesParameters) {}

  /** A column, and its type as DDL spells it. */
  record Found(Column column, String sql) {}

  private final JdbcSession session;
  private final String product;
  private final List<Known> known = new ArrayList<>();

  GenericTypes(GenericMetadata metadata) {
    session = metadata.session();
    product = metadata.product();
    String[] fields = {"TYPE_NAME", "DATA_TYPE", "PRECISION", "MAXIMUM_SCALE", "CREATE_PARAMS"};
    for (List<String> row : metadata.rows(DatabaseMetaData::getTypeInfo, fields)) {
      int code = Integer.parseInt(row.get(1));
      int scale = (int) number(row.get(3));
      known.add(new Known(row.get(0), code, number(row.get(2)), scale, !row.get(4).isEmpty()));
    }
  }

  private static long number(String text) {
    return text.isEmpty() ? 0 : Long.parseLong(text);
  }

  private Optional<Known> named(String name) {
    return known.stream().filter(type -> type.name().equalsIgnoreCase(name)).findFirst();
  }

  private Optional<Known> coded(int... codes) {
    return IntStream.of(codes)
        .boxed()
        .flatMap(code -> known.stream().filter(type -> type.code() == code))
        .findFirst();
  }

  /** The columns of anything to select from, which gives no rows. */
  List<Found> describe(String relation) {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + relation + " WHERE 1 = 0")) {
      ResultSetMetaData columns = result.getMetaData();
      List<Found> found = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        int code = columns.getColumnType(i);
        String name = columns.getColumnTypeName(i);
        String sql = spell(name, code, columns.getPrecision(i), columns.getScale(i));
        DataType type =
            code == Types.ARRAY
                ? DataType.listOf(
                    parse(name.replaceFirst("(?i)^_| ARRAY.*|\\[]", "")).orElse(DataType.TEXT))
                : of(code, sql);
        // Only a standard type takes a value back in the form that it was read in.
        boolean isOwn =
            type.kind() != TypeKind.LIST
                && type.kind() != TypeKind.JSON
                && (type.kind() != TypeKind.TEXT || isText(code))
                && !name.matches("(?i).*(serial|identity).*");
        found.add(
            new Found(
                new Column(
                    columns.getColumnLabel(i), type, isOwn ? new NativeType(product, sql) : null),
                sql));
      }
      return found;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  private String spell(String name, int code, long precision, int scale) {
    // Some drivers list no parameters at all, and a column would then seem to hold more than it
    // does.
    if (named(name).filter(Known::takesParameters).isEmpty()
        && !name.matches(
            "(?i)(n?(var)?|bp)char\\d?|character( varying)?|numeric|decimal|time(stamp(tz)?)?")) {
      return name;
    }
    return switch (code) {
      case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR, Types.BINARY, Types.VARBINARY ->
          precision > 0 && precision < Integer.MAX_VALUE ? name + "(" + precision + ")" : name;
      case Types.DECIMAL, Types.NUMERIC ->
          precision > 0 && scale >= 0 && !name.equalsIgnoreCase("DECFLOAT")
              ? name + "(" + precision + "," + scale + ")"
              : name;
      case Types.TIME, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE ->
          name.replaceFirst("^\\w+", "$0(" + scale + ")");
      default -> name;
    };
  }

  private static boolean isText(int code) {
    return switch (code) {
      case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB -> true;
      case Types.NCHAR, Types.NVARCHAR, Types.LONGNVARCHAR, Types.NCLOB -> true;
      default -> false;
    };
  }

  static String bare(String sql) {
    return PARAMETERS.matcher(sql).replaceFirst("");
  }

  /** The JDBC code of a type as DDL spells it. */
  int code(String sql) {
    return named(bare(sql)).map(Known::code).orElse(Types.OTHER);
  }

  /** The most characters or bytes that a type holds. */
  static long length(String sql) {
    Matcher parameters = PARAMETERS.matcher(sql);
    return parameters.find() ? Long.parseLong(parameters.group(1)) : Long.MAX_VALUE;
  }

  Optional<DataType> parse(String sql) {
    return named(bare(sql)).map(type -> of(type.code(), sql));
  }

  /** What has no match is carried as its text. */
  private static DataType of(int code, String sql) {
    String name = sql.toLowerCase(Locale.ROOT);
    Matcher parameters = PARAMETERS.matcher(sql);
    if (name.matches("uuid|jsonb?")) {
      return DataType.of(name.equals("uuid") ? TypeKind.UUID : TypeKind.JSON);
    }
    if ((code == Types.DECIMAL || code == Types.NUMERIC)
        && parameters.find()
        && parameters.group(2) != null) {
      return DataType.decimal(
          Integer.parseInt(parameters.group(1)), Integer.parseInt(parameters.group(2)));
    }
    boolean isUnsigned = name.matches(".*unsigned.*|u(tiny|small|big)?int.*");
    boolean isZoned = name.matches(".*(tz|with .*time zone|offset).*");
    return DataType.of(
        switch (code) {
          case Types.BOOLEAN -> TypeKind.BOOLEAN;
          case Types.BIT -> name.startsWith("bool") ? TypeKind.BOOLEAN : TypeKind.TEXT;
          case Types.TINYINT -> TypeKind.SMALLINT;
          case Types.SMALLINT -> isUnsigned ? TypeKind.INTEGER : TypeKind.SMALLINT;
          case Types.INTEGER -> isUnsigned ? TypeKind.BIGINT : TypeKind.INTEGER;
          case Types.BIGINT -> isUnsigned ? TypeKind.NUMERIC : TypeKind.BIGINT;
          case Types.REAL -> TypeKind.FLOAT;
          case Types.FLOAT, Types.DOUBLE -> TypeKind.DOUBLE;
          case Types.DECIMAL, Types.NUMERIC -> TypeKind.NUMERIC;
          case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> TypeKind.BINARY;
          case Types.DATE -> TypeKind.DATE;
          case Types.TIME -> isZoned ? TypeKind.TEXT : TypeKind.TIME;
          case Types.TIMESTAMP -> isZoned ? TypeKind.TIMESTAMPTZ : TypeKind.TIMESTAMP;
          case Types.TIMESTAMP_WITH_TIMEZONE -> TypeKind.TIMESTAMPTZ;
          default -> TypeKind.TEXT;
        });
  }

  boolean isOwn(Column column) {
    return column.sqlIn(product).isPresent();
  }

  /**
   * The type that a new table gives a column. Where the database has none that holds every value,
   * that is text.
   */
  String of(Column column, boolean isKey) {
    return column
        .sqlIn(product)
        .or(() -> standard(column.type(), isKey))
        .or(() -> varying(text(), isKey))
        .orElseThrow(() -> session.explain(new SQLException("its driver lists no type for text")));
  }

  /**
   * The first of the code could be one that cuts values short, as PostgreSQL's {@code name} does.
   */
  private Optional<Known> text() {
    return Stream.of("character varying", "nvarchar", "varchar", "varchar2")
        .flatMap(name -> named(name).stream())
        .findFirst();
  }

  private Optional<String> standard(DataType type, boolean isKey) {
    return switch (type.kind()) {
      case BOOLEAN ->
          coded(Types.BOOLEAN).map(Known::name).or(() -> named("bool").map(Known::name));
      case SMALLINT -> integer(Types.SMALLINT, 5);
      case INTEGER -> integer(Types.INTEGER, 10);
      case BIGINT -> integer(Types.BIGINT, 19);
      case FLOAT -> coded(Types.REAL, Types.DOUBLE).map(Known::name);
      case DOUBLE -> named("float8").or(() -> coded(Types.DOUBLE)).map(Known::name);
      case DECIMAL -> decimal(type.precision(), type.scale());
      case UUID -> named("uuid").map(Known::name);
      case BINARY -> varying(coded(Types.VARBINARY, Types.BLOB).or(() -> named("bytea")), isKey);
      case DATE -> coded(Types.DATE).map(Known::name);
      case TIME -> precise(coded(Types.TIME));
      case TIMESTAMP -> precise(coded(Types.TIMESTAMP));
      case TIMESTAMPTZ ->
          precise(coded(Types.TIMESTAMP_WITH_TIMEZONE).or(() -> named("timestamptz")));
      default -> Optional.empty();
    };
  }

  private Optional<String> integer(int code, int digits) {
    return known.stream()
        .filter(
            type -> type.code() == code && type.name().matches("(?i)(small|big)?int(eger|\\d+)?"))
        .findFirst()
        .map(Known::name)
        .or(() -> decimal(digits, 0));
  }

  private Optional<String> decimal(int precision, int scale) {
    return coded(Types.NUMERIC, Types.DECIMAL)
        .filter(type -> type.precision() >= precision && type.scale() >= scale)
        .map(type -> spell(type.name(), type.code(), precision, scale));
  }

  private Optional<String> precise(Optional<Known> time) {
    return time.filter(type -> type.scale() >= MICROSECOND_DIGITS)
        .map(type -> spell(type.name(), type.code(), 0, MICROSECOND_DIGITS));
  }

  private Optional<String> varying(Optional<Known> found, boolean isKey) {
    long limit = isKey ? KEY_CHARACTERS : Long.MAX_VALUE;
    return found.map(type -> spell(type.name(), type.code(), Math.min(type.precision(), limit), 0));
  }
}
