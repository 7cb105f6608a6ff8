package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;

/**
 * Builds the statement that runs a read's {@code procedure}.
 *
 * @param parameters a T-SQL value or a bound's placeholder, by parameter name with its {@code @}
 */
record ProcedureCall(String name, Map<String, String> parameters) {
  private static final String LOWER = "$watermark";
  private static final String UPPER = "$watermark_upper";

  static final Option<String> PROCEDURE =
      Option.of(
          "procedure",
          OptionType.NAME,
          "A stored procedure whose result is read in place of the table. It may be run several"
              + " times.");
  static final Option<LinkedHashMap<String, String>> PARAMETERS =
      Option.of(
          "parameters",
          new OptionType<>("a map of parameter names to values", ProcedureCall::parameters),
          "The procedure's arguments. `$watermark` and `$watermark_upper` stand for the cursor's"
              + " bounds, and are NULL where there is none.");

  static ProcedureCall of(ReadSpec read) {
    Options options = read.options();
    options.refuse(
        "without a 'procedure'", ReadSpec.QUERY, KeyRangeSplitter.COLUMN, KeyRangeSplitter.COUNT);
    return new ProcedureCall(
        TSql.name(options.get(PROCEDURE), options.placeOf(PROCEDURE)).sql(),
        options.find(PARAMETERS).orElseGet(LinkedHashMap::new));
  }

  private static Optional<LinkedHashMap<String, String>> parameters(ConfigNode node) {
    if (!(node instanceof ConfigNode.Mapping written)) {
      return Optional.empty();
    }
    LinkedHashMap<String, String> parameters = new LinkedHashMap<>();
    for (ConfigNode.Entry entry : written.entries()) {
      String name = entry.key().startsWith("@") ? entry.key() : "@" + entry.key();
      if (!name.matches("@[\\p{L}\\d_][\\p{L}\\d_@$#]{0,126}")
          || parameters.put(name, argument(entry)) != null) {
        throw new TidemarkException(
            ErrorCode.BAD_VALUE,
            Problem.quote(entry.key()) + " is not a valid parameter name, or is given twice",
            entry.place(),
            "use its name in the procedure, once");
      }
    }
    return Optional.of(parameters);
  }

  /** The server converts text to a parameter's type, unless that is binary. */
  private static String argument(ConfigNode.Entry entry) {
    if (entry.value() instanceof ConfigNode.Empty) {
      return "NULL";
    }
    String value = OptionType.TEXT.read(entry.key(), entry.value());
    boolean isBound = value.equals(LOWER) || value.equals(UPPER);
    if (!isBound && value.startsWith(LOWER)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(value) + " is not a bound",
          entry.place(),
          "write " + LOWER + " or " + UPPER);
    }
    return isBound ? value : TSql.text(value);
  }

  /** Returns the statement that reads every row. */
  String unbounded(Map<String, SqlServerType> declared) {
    return sql(declared, (type, isLower) -> "NULL");
  }

  /**
   * Returns the statement that reads a range and a few rows around it. The bounds lie just outside
   * the range, so the procedure may compare with either {@code >} or {@code >=}.
   *
   * @param declared the types of the procedure's parameters, by name in any letter case
   */
  String within(CursorRange range, SqlServerType column, Map<String, SqlServerType> declared) {
    if (range.nulls() || range.intervals().isEmpty()) {
      return unbounded(declared);
    }
    Bound lower =
        Collections.min(range.intervals(), Comparator.comparing(Interval::lower, Bound.AS_LOWER))
            .lower();
    Bound upper =
        Collections.max(range.intervals(), Comparator.comparing(Interval::upper, Bound.AS_UPPER))
            .upper();
    return sql(
        declared,
        (parameter, isLower) -> {
          Bound bound = isLower ? lower : upper;
          return bound == null ? "NULL" : outside(bound, isLower, column, parameter.orElse(column));
        });
  }

  private String sql(
      Map<String, SqlServerType> declared,
      BiFunction<Optional<SqlServerType>, Boolean, String> bound) {
    StringJoiner call = new StringJoiner(",", "EXEC " + name, "");
    for (Map.Entry<String, String> parameter : parameters.entrySet()) {
      Optional<SqlServerType> type = Optional.ofNullable(declared.get(parameter.getKey()));
      String value = parameter.getValue();
      if (value.equals(LOWER) || value.equals(UPPER)) {
        value = bound.apply(type, value.equals(LOWER));
      } else if (type.filter(SqlServerType::isBinary).isPresent()
          && value.matches("N'0x\\p{XDigit}*'")) {
        value = value.substring(2, value.length() - 1);
      }
      call.add(" " + parameter.getKey() + " = " + value);
    }
    return call.toString();
  }

  /**
   * The nearest value outside a bound that neither the column's type nor the parameter's would
   * round.
   */
  private static String outside(
      Bound bound, boolean isLower, SqlServerType column, SqlServerType parameter) {
    CursorType type = bound.value().type();
    BigDecimal step = type == CursorType.DATE ? BigDecimal.ONE : step(column).max(step(parameter));
    BigDecimal number = bound.value().number();
    BigDecimal edge =
        number.divide(step, 0, isLower ? RoundingMode.FLOOR : RoundingMode.CEILING).multiply(step);
    if (bound.inclusive() && edge.compareTo(number) == 0) {
      edge = isLower ? edge.subtract(step) : edge.add(step);
    }
    CursorValue value = new CursorValue(type, edge);
    if (!SqlServerDialect.extent(type).contains(value) || !holds(parameter, value)) {
      return "NULL";
    }
    if (type.isNumber()) {
      return value.toString();
    }
    // A datetime rejects more than three digits, even zeros. A datetimeoffset with no offset is
    // UTC.
    return Identifiers.literal(
        type == CursorType.DATE
            ? value + "T00:00:00"
            : value.toString().replaceFirst("(\\.\\d+?)0*$", "$1"));
  }

  private static boolean holds(SqlServerType parameter, CursorValue value) {
    if (parameter.is("datetime", "smalldatetime") && !value.type().isNumber()) {
      int year = Integer.parseInt(value.toString().substring(0, 4));
      return parameter.is("datetime") ? year >= 1753 : year >= 1900 && year < 2079;
    }
    return !parameter.is("tinyint") || value.number().signum() >= 0;
  }

  /**
   * The distance between values that a type holds exactly, in a cursor's units. It is tiny for a
   * type that rounds nothing.
   */
  private static BigDecimal step(SqlServerType type) {
    return switch (type.name()) {
      case "date" -> BigDecimal.valueOf(DateTimes.MICROS_PER_DAY);
      case "smalldatetime" -> BigDecimal.valueOf(60_000_000);
      case "datetime" -> BigDecimal.valueOf(10_000);
      case "datetime2", "datetimeoffset" -> BigDecimal.valueOf(1, type.scale() - 6);
      default ->
          BigDecimal.valueOf(1, type.isText() ? DataType.MAX_PRECISION : type.dataType().scale());
    };
  }
}
