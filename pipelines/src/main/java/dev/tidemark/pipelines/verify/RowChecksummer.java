package dev.tidemark.pipelines.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.JsonText;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.TypeKind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.List;

/**
 * Computes a 64-bit checksum of some columns of each row. Equal values give the same checksum,
 * however a database formats them. These checksums are never stored in state.
 */
final class RowChecksummer {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final ObjectMapper JSON =
      JsonMapper.builder(JsonText.FACTORY.copy())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
          .build();

  private final int[] columns;

  /** The columns in which the target may format the same number or JSON document differently. */
  private final BitSet normalized = new BitSet();

  private RowChecksummer(Comparison comparison, List<String> names) {
    columns = names.stream().mapToInt(comparison.columns()::indexOf).toArray();
    for (int column : columns) {
      Column queried = comparison.columns().get(column);
      Column stored = comparison.targetColumns().get(column);
      boolean hasManyForms =
          queried.kind() == TypeKind.JSON
              || stored.kind() == TypeKind.JSON
              || queried.kind() == TypeKind.NUMERIC;
      normalized.set(
          column,
          hasManyForms
              && !(queried.type().equals(stored.type())
                  && stored.nativeType() != null
                  && stored.nativeType().equals(queried.nativeType())));
    }
  }

  static RowChecksummer ofKey(Comparison comparison) {
    return new RowChecksummer(comparison, comparison.keys());
  }

  static RowChecksummer ofRow(Comparison comparison) {
    return new RowChecksummer(comparison, comparison.columns().names());
  }

  long[] of(Batch batch) {
    long[] sums = new long[batch.rows()];
    for (int column : columns) {
      Vector vector = batch.vector(column);
      boolean isNormalized = normalized.get(column);
      for (int row = 0; row < sums.length; row++) {
        sums[row] =
            isNormalized && !vector.isNull(row)
                ? addNormalized(sums[row], vector, row)
                : add(sums[row], vector, row);
      }
    }
    return sums;
  }

  private static long addNormalized(long sum, Vector vector, int row) {
    String text = ValueFormatter.of(vector, row);
    try {
      text =
          ValueParser.isNumber(text)
              ? new BigDecimal(text).stripTrailingZeros().toString()
              : JSON.writeValueAsString(JSON.readTree(text));
    } catch (JsonProcessingException notJson) {
      // Text that is not JSON is compared as it is.
    }
    byte[] bytes = text.getBytes(UTF_8);
    return add(mix(sum, 2), bytes, 0, bytes.length);
  }

  private static long add(long sum, Vector vector, int row) {
    if (vector.isNull(row)) {
      return mix(sum, 1);
    }
    long next = mix(sum, 2);
    TypeKind kind = vector.type().kind();
    if (kind == TypeKind.FLOAT || kind == TypeKind.DOUBLE) {
      // Most databases keep neither the sign of a zero nor the bits of a NaN.
      return mix(next, Double.doubleToLongBits(vector.getDouble(row) + 0.0));
    }
    if (vector.type().fitsLong()) {
      return mix(next, vector.getLong(row));
    }
    if (kind != TypeKind.LIST) {
      return add(next, vector.data(), vector.start(row), vector.length(row));
    }
    for (int i = 0; i < vector.length(row); i++) {
      next = add(next, vector.items(), vector.start(row) + i);
    }
    return mix(next, vector.length(row));
  }

  private static long add(long sum, byte[] bytes, int start, int length) {
    long next = mix(sum, length);
    int at = start;
    for (; at + Long.BYTES <= start + length; at += Long.BYTES) {
      next = mix(next, (long) WORDS.get(bytes, at));
    }
    long rest = 0;
    for (; at < start + length; at++) {
      rest = rest << Byte.SIZE | Byte.toUnsignedLong(bytes[at]);
    }
    return mix(next, rest);
  }

  /** A bijection in each argument, so a change to a single word always changes the result. */
  private static long mix(long sum, long word) {
    long mixed = (sum ^ word) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ mixed >>> 32) * 0xD6E8FEB86659FD93L;
    return (mixed ^ mixed >>> 29) + 1;
  }
}
