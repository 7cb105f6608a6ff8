package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;

/** Maps between PostgreSQL's types and Tidemark's types. */
final class PostgresTypes {
  /** PostgreSQL counts time from 2000. */
  static final long EPOCH_DAYS = 10_957;

  static final long EPOCH_MICROS = EPOCH_DAYS * DateTimes.MICROS_PER_DAY;

  private static final int FIRST_USER_OID = 10_000;
  private static final Pattern DECIMAL = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");

  private static final Pattern YEAR = Pattern.compile("([+-]?\\d+)(-.*)");
  private static final Pattern YEAR_BC = Pattern.compile("(\\d+)(-.*) BC");

  private PostgresTypes() {}

  /** Returns the columns of a relation, without reading rows. A domain has its base type. */
  static Schema describe(JdbcSession session, String relation) {
    List<Field> fields = fields(session, "SELECT * FROM " + relation + " LIMIT 0");
    if (fields.isEmpty()) {
      throw session.explain(new SQLException("it has no columns"));
    }
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < fields.size(); i++) {
      long oid = Integer.toUnsignedLong(fields.get(i).getOID());
      values.add("(" + i + ", " + oid + "::oid, " + fields.get(i).getMod() + ")");
    }
    List<List<String>> types =
        session.recent(
            "SELECT format_type(id, mod), (id < "
                + FIRST_USER_OID
                + " AND typtype <> 'p' AND typname !~"
                + " '^_?(reg|aclitem|pg_|oidvector|int2vector)')::text, typcategory FROM (VALUES "
                + values
                + ") AS c(n, id, mod) JOIN pg_type t ON t.oid = id ORDER BY n");
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      String name = fields.get(i).getColumnLabel();
      String sql = types.get(i).get(0);
      // The target may not have a user-defined type, so such a column is loaded as text.
      columns.add(
          types.get(i).get(1).equals("true")
              ? new Column(name, parse(sql), new NativeType(PostgresConnector.NAME, sql))
              : Column.of(
                  name, sql.endsWith("[]") ? DataType.listOf(DataType.TEXT) : DataType.TEXT));
    }
    return new Schema(columns);
  }

  /** JDBC's metadata drops type modifiers, so this reads the server's row description itself. */
  private static List<Field> fields(JdbcSession session, String sql) {
    List<Field> found = new ArrayList<>();
    try {
      QueryExecutor executor = session.connection().unwrap(BaseConnection.class).getQueryExecutor();
      executor.execute(
          executor.createSimpleQuery(sql),
          null,
          new ResultHandlerBase() {
            @Override
            public void handleResultRows(
                org.postgresql.core.Query query,
                Field[] fields,
                List<Tuple> rows,
                @Nullable ResultCursor cursor) {
              found.addAll(List.of(fields));
            }

            @Override
            public void handleWarning(SQLWarning warning) {
              // A notice says nothing about the columns.
            }
          },
          0,
          0,
          QueryExecutor.QUERY_ONESHOT | QueryExecutor.QUERY_SUPPRESS_BEGIN);
    } catch (SQLException e) {
      throw session.explain(e);
    }
    return found;
  }

  /** Returns Tidemark's type for a built-in type. An unknown type is read as text. */
  static DataType parse(String sql) {
    if (sql.endsWith("[]")) {
      return DataType.listOf(parse(sql.substring(0, sql.length() - 2)));
    }
    Matcher decimal = DECIMAL.matcher(sql);
    if (decimal.matches()) {
      return DataType.decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    }
    return DataType.of(
        switch (sql.replaceFirst("\\(\\d+\\)", "")) {
          case "boolean" -> TypeKind.BOOLEAN;
          case "smallint" -> TypeKind.SMALLINT;
          case "integer" -> TypeKind.INTEGER;
          case "bigint" -> TypeKind.BIGINT;
          case "real" -> TypeKind.FLOAT;
          case "double precision" -> TypeKind.DOUBLE;
          case "numeric" -> TypeKind.NUMERIC;
          case "json", "jsonb" -> TypeKind.JSON;
          case "uuid" -> TypeKind.UUID;
          case "bytea" -> TypeKind.BINARY;
          case "date" -> TypeKind.DATE;
          case "time without time zone" -> TypeKind.TIME;
          case "timestamp without time zone" -> TypeKind.TIMESTAMP;
          case "timestamp with time zone" -> TypeKind.TIMESTAMPTZ;
          default -> TypeKind.TEXT;
        });
  }

  /** The type that a new table gives a column. */
  static String of(Column column) {
    return column.sqlIn(PostgresConnector.NAME).orElseGet(() -> of(column.type()));
  }

  static String of(DataType type) {
    return switch (type.kind()) {
      case FLOAT -> "real";
      case DOUBLE -> "double precision";
      case DECIMAL -> "numeric(" + type.precision() + "," + type.scale() + ")";
      case TEXT -> "text";
      case BINARY -> "bytea";
      case TIME -> "time without time zone";
      case TIMESTAMP -> "timestamp without time zone";
      case TIMESTAMPTZ -> "timestamp with time zone";
      // An array of arrays must be rectangular, which a list of lists need not be.
      case LIST -> type.item().kind() == TypeKind.LIST ? "json" : of(type.item()) + "[]";
      default -> type.toString();
    };
  }

  /** Returns a column's type in the stage, which {@link CopyEncoder} must be able to write. */
  static String staged(Column column) {
    return column.kind() == TypeKind.WIRE || !isCarriedAsText(column.type(), of(column))
        ? of(column)
        : of(column.type());
  }

  private static boolean isCarriedAsText(DataType type, String sql) {
    if (type.kind() == TypeKind.LIST) {
      return isCarriedAsText(type.item(), sql.replace("[]", ""));
    }
    return sql.equals("jsonb")
        || (type.kind() == TypeKind.TEXT
            && !sql.matches("text|(character( varying)?|bpchar)(\\(\\d+\\))?"));
  }

  /**
   * Returns the select expression for a read that may use CDC. The log prints an xml value without
   * a redundant declaration. A cast to text would keep the declaration, so it is avoided.
   */
  static String selected(Column column, ReadSpec read) {
    String own = nativeName(column);
    if (!read.sync().followsLog() || column.kind() == TypeKind.WIRE || !own.startsWith("xml")) {
      return selected(column);
    }
    String name = Identifiers.quote(column.name());
    return column.kind() == TypeKind.LIST
        ? name + "::text::text[]"
        : own.equals("xml") ? "textin(xml_out(" + name + "))" : selected(column);
  }

  /**
   * Returns the type in which logged values go to a PostgreSQL target whose snapshot is copied
   * undecoded. Tidemark's lists have one dimension and its decimals have no NaN, so those values go
   * as text, and the target casts them back.
   */
  static Column asLogged(Column column) {
    return switch (column.kind()) {
      case LIST -> new Column(column.name(), DataType.TEXT, column.nativeType());
      case DECIMAL -> new Column(column.name(), DataType.of(TypeKind.NUMERIC), column.nativeType());
      default -> column;
    };
  }

  /** The expression that reads a column in a form that {@link CopyDecoder} knows. */
  static String selected(Column column) {
    String name = Identifiers.quote(column.name());
    String own = nativeName(column);
    DataType leaf = column.kind() == TypeKind.LIST ? column.type().item() : column.type();
    boolean asText =
        leaf.kind() == TypeKind.NUMERIC
            || (leaf.kind() == TypeKind.TEXT && own.isEmpty())
            || isCarriedAsText(column.type(), own);
    if (!asText || column.kind() == TypeKind.WIRE) {
      return name;
    }
    // A cast to text adds /32 to an inet, which its own output function does not.
    return own.equals("inet")
        ? "textin(inet_out(" + name + "))"
        : name + (column.kind() == TypeKind.LIST ? "::text[]" : "::text");
  }

  static int oid(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> 16;
      case BINARY -> 17;
      case BIGINT -> 20;
      case SMALLINT -> 21;
      case INTEGER -> 23;
      case JSON -> 114;
      case FLOAT -> 700;
      case DOUBLE -> 701;
      case DATE -> 1082;
      case TIME -> 1083;
      case TIMESTAMP -> 1114;
      case TIMESTAMPTZ -> 1184;
      case DECIMAL, NUMERIC -> 1700;
      case UUID -> 2950;
      default -> 25;
    };
  }

  /** A cursor value as a literal that takes the type of the column that it is compared with. */
  static String literal(CursorValue value) {
    String text = value.toString();
    if (value.type().isNumber()) {
      return text;
    }
    Matcher year = YEAR.matcher(text);
    if (year.matches() && (year.end(1) != 4 || text.charAt(0) < '1')) {
      int number = Integer.parseInt(year.group(1));
      String form = number > 0 ? "%04d%s" : "%04d%s BC";
      text = Strings.format(form, number > 0 ? number : 1 - number, year.group(2));
    }
    return Identifiers.literal(text);
  }

  /** Converts a BC year in PostgreSQL's text for a date or timestamp to an ISO year. */
  static String iso(String text) {
    Matcher early = YEAR_BC.matcher(text);
    return early.matches()
        ? Strings.format("%+05d%s", 1 - Integer.parseInt(early.group(1)), early.group(2))
        : text;
  }

  /**
   * Returns the SQL expression for a relation's OID, which is NULL if the relation does not exist.
   */
  static String regclass(String quotedName) {
    return "to_regclass(" + Identifiers.literal(quotedName) + ")";
  }

  /** Returns the column's PostgreSQL type, or the empty string if it has no built-in type. */
  static String nativeName(Column column) {
    return column.sqlIn(PostgresConnector.NAME).orElse("");
  }
}
