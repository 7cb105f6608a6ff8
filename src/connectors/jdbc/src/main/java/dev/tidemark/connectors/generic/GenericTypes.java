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

/** Maps between a database's types and Tidemark's types, using the driver's list of types. */
final class GenericTypes {
  private static final Pattern PARAMETERS = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");
  private static final int MICROSECOND_DIGITS = 6;
  private static final int KEY_CHARACTERS = 500;

  /** One row of the driver's list. For each JDBC type code, the best match is listed first. */
  private record DriverType(
      String name, int code, long precision, int scale, boolean takesParameters) {}

  /** A column, with its type as it is written in DDL. */
  record DescribedColumn(Column column, String sql) {}

  private final JdbcSession session;
  private final String product;
  private final List<DriverType> driverTypes = new ArrayList<>();

  GenericTypes(GenericMetadata metadata) {
    session = metadata.session();
    product = metadata.product();
    String[] fields = {"TYPE_NAME", "DATA_TYPE", "PRECISION", "MAXIMUM_SCALE", "CREATE_PARAMS"};
    for (List<String> row : metadata.rows(DatabaseMetaData::getTypeInfo, fields)) {
      int code = Integer.parseInt(row.get(1));
      int scale = (int) number(row.get(3));
      driverTypes.add(
          new DriverType(row.get(0), code, number(row.get(2)), scale, !row.get(4).isEmpty()));
    }
  }

  private static long number(String text) {
    return text.isEmpty() ? 0 : Long.parseLong(text);
  }

  private Optional<DriverType> byName(String name) {
    return driverTypes.stream().filter(type -> type.name().equalsIgnoreCase(name)).findFirst();
  }

  private Optional<DriverType> byCode(int... codes) {
    return IntStream.of(codes)
        .boxed()
        .flatMap(code -> driverTypes.stream().filter(type -> type.code() == code))
        .findFirst();
  }

  /** Returns the columns of a table or a subquery, without reading any row. */
  List<DescribedColumn> describe(String relation) {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + relation + " WHERE 1 = 0")) {
      ResultSetMetaData columns = result.getMetaData();
      List<DescribedColumn> found = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        int code = columns.getColumnType(i);
        String name = columns.getColumnTypeName(i);
        String sql = toSql(name, code, columns.getPrecision(i), columns.getScale(i));
        DataType type =
            code == Types.ARRAY
                ? DataType.listOf(
                    parse(name.replaceFirst("(?i)^_| ARRAY.*|\\[]", "")).orElse(DataType.TEXT))
                : of(code, sql);
        // Only a standard type accepts a value in the same form in which it was read.
        boolean isNative =
            type.kind() != TypeKind.LIST
                && type.kind() != TypeKind.JSON
                && (type.kind() != TypeKind.TEXT || isText(code))
                && !name.matches("(?i).*(serial|identity).*");
        found.add(
            new DescribedColumn(
                new Column(
                    columns.getColumnLabel(i),
                    type,
                    isNative ? new NativeType(product, sql) : null),
                sql));
      }
      return found;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  private String toSql(String name, int code, long precision, int scale) {
    // Some drivers list no type parameters. Without them, a column would seem larger than it is.
    if (byName(name).filter(DriverType::takesParameters).isEmpty()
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

  static String withoutParameters(String sql) {
    return PARAMETERS.matcher(sql).replaceFirst("");
  }

  /** Returns the JDBC type code of a type that is written as in DDL. */
  int code(String sql) {
    return byName(withoutParameters(sql)).map(DriverType::code).orElse(Types.OTHER);
  }

  /** The most characters or bytes that a type holds. */
  static long length(String sql) {
    Matcher parameters = PARAMETERS.matcher(sql);
    return parameters.find() ? Long.parseLong(parameters.group(1)) : Long.MAX_VALUE;
  }

  Optional<DataType> parse(String sql) {
    return byName(withoutParameters(sql)).map(type -> of(type.code(), sql));
  }

  /** A type that Tidemark does not know is read as text. */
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

  boolean isNative(Column column) {
    return column.sqlIn(product).isPresent();
  }

  /** Returns a column's type in a new table. It is text if no other type holds every value. */
  String of(Column column, boolean isKey) {
    return column
        .sqlIn(product)
        .or(() -> standard(column.type(), isKey))
        .or(() -> withLength(text(), isKey))
        .orElseThrow(() -> session.explain(new SQLException("its driver lists no type for text")));
  }

  /** Searches by name, because the first VARCHAR type may truncate, like PostgreSQL's "name". */
  private Optional<DriverType> text() {
    return Stream.of("character varying", "nvarchar", "varchar", "varchar2")
        .flatMap(name -> byName(name).stream())
        .findFirst();
  }

  private Optional<String> standard(DataType type, boolean isKey) {
    return switch (type.kind()) {
      case BOOLEAN ->
          byCode(Types.BOOLEAN)
              .map(DriverType::name)
              .or(() -> byName("bool").map(DriverType::name));
      case SMALLINT -> integer(Types.SMALLINT, 5);
      case INTEGER -> integer(Types.INTEGER, 10);
      case BIGINT -> integer(Types.BIGINT, 19);
      case FLOAT -> byCode(Types.REAL, Types.DOUBLE).map(DriverType::name);
      case DOUBLE -> byName("float8").or(() -> byCode(Types.DOUBLE)).map(DriverType::name);
      case DECIMAL -> decimal(type.precision(), type.scale());
      case UUID -> byName("uuid").map(DriverType::name);
      case BINARY ->
          withLength(byCode(Types.VARBINARY, Types.BLOB).or(() -> byName("bytea")), isKey);
      case DATE -> byCode(Types.DATE).map(DriverType::name);
      case TIME -> withMicroseconds(byCode(Types.TIME));
      case TIMESTAMP -> withMicroseconds(byCode(Types.TIMESTAMP));
      case TIMESTAMPTZ ->
          withMicroseconds(byCode(Types.TIMESTAMP_WITH_TIMEZONE).or(() -> byName("timestamptz")));
      default -> Optional.empty();
    };
  }

  private Optional<String> integer(int code, int digits) {
    return driverTypes.stream()
        .filter(
            type -> type.code() == code && type.name().matches("(?i)(small|big)?int(eger|\\d+)?"))
        .findFirst()
        .map(DriverType::name)
        .or(() -> decimal(digits, 0));
  }

  private Optional<String> decimal(int precision, int scale) {
    return byCode(Types.NUMERIC, Types.DECIMAL)
        .filter(type -> type.precision() >= precision && type.scale() >= scale)
        .map(type -> toSql(type.name(), type.code(), precision, scale));
  }

  private Optional<String> withMicroseconds(Optional<DriverType> time) {
    return time.filter(type -> type.scale() >= MICROSECOND_DIGITS)
        .map(type -> toSql(type.name(), type.code(), 0, MICROSECOND_DIGITS));
  }

  private Optional<String> withLength(Optional<DriverType> found, boolean isKey) {
    long limit = isKey ? KEY_CHARACTERS : Long.MAX_VALUE;
    return found.map(type -> toSql(type.name(), type.code(), Math.min(type.precision(), limit), 0));
  }
}
