package dev.tidemark.spi.batch;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tidemark.spi.type.TypeKind;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import java.util.stream.IntStream;

/** The exact text of a value, which {@link ValueParser} reads back. */
public final class ValueFormatter {
  private ValueFormatter() {}

  /** The text of a value that is not NULL. */
  public static String of(Vector vector, int row) {
    TypeKind kind = vector.type().kind();
    return switch (kind) {
      case BOOLEAN -> vector.getLong(row) == 0 ? "false" : "true";
      case SMALLINT, INTEGER, BIGINT -> Long.toString(vector.getLong(row));

      case FLOAT -> NumberOutput.toString((float) vector.getDouble(row), true);
      case DOUBLE -> of(vector.getDouble(row));
      case DECIMAL -> vector.getDecimal(row).toPlainString();
      case NUMERIC, TEXT, JSON -> vector.getString(row);
      case UUID -> {
        ByteBuffer bytes = ByteBuffer.wrap(vector.getBytes(row));
        yield new java.util.UUID(bytes.getLong(), bytes.getLong()).toString();
      }
      case BINARY, WIRE -> "\\x" + HexFormat.of().formatHex(vector.getBytes(row));
      case DATE -> DateTimes.date(vector.getLong(row));
      case TIME -> DateTimes.time(vector.getLong(row));
      case TIMESTAMP, TIMESTAMPTZ ->
          DateTimes.timestamp(vector.getLong(row), ' ', kind == TypeKind.TIMESTAMPTZ);
      case LIST -> json(vector, row);
    };
  }

  /** The shortest digits that read back as the value, which the JDK gives only from 19 on. */
  public static String of(double value) {
    return NumberOutput.toString(value, true);
  }

  /** A value as JSON on one line. Numbers keep every digit; NaN and infinities are strings. */
  public static String json(Vector vector, int row) {
    if (vector.isNull(row)) {
      return "null";
    }
    TypeKind kind = vector.type().kind();
    return switch (kind) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL -> of(vector, row);
      case FLOAT, DOUBLE, NUMERIC -> {
        String text = of(vector, row);
        yield Character.isDigit(text.charAt(text.length() - 1)) ? text : jsonString(text);
      }
      // A line break in valid JSON is always white space between tokens.
      case JSON -> vector.getString(row).replace('\n', ' ').replace('\r', ' ');
      case TIMESTAMP, TIMESTAMPTZ ->
          jsonString(DateTimes.timestamp(vector.getLong(row), 'T', kind == TypeKind.TIMESTAMPTZ));
      case LIST ->
          IntStream.range(0, vector.length(row))
              .mapToObj(i -> json(vector.items(), vector.start(row) + i))
              .collect(joining(",", "[", "]"));
      default -> jsonString(of(vector, row));
    };
  }

  public static String jsonString(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
