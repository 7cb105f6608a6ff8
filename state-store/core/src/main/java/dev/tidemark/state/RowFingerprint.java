package dev.tidemark.state;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Identifies one delivered row. A chunk can hold the same fingerprint several times.
 *
 * @param hash the hash of the row's values, or {@link #ANY}
 */
public record RowFingerprint(CursorValue cursor, String hash) implements Serializable {
  /** Matches any row with the same cursor. It replaces a hash whose columns have changed. */
  public static final String ANY = "*";

  public RowFingerprint withAnyHash() {
    return new RowFingerprint(cursor, ANY);
  }

  /** Writes one sorted line for each row, so that equal sets give equal chunks. */
  public static String encode(List<RowFingerprint> rows) {
    return rows.stream()
        .sorted(Comparator.comparing(RowFingerprint::cursor).thenComparing(RowFingerprint::hash))
        .map(row -> row.cursor.number().toPlainString() + " " + row.hash)
        .collect(joining("\n"));
  }

  /** Adds rows to {@code chunks} as one chunk, and returns its id; null if there are none. */
  public static @Nullable String store(List<RowFingerprint> rows, Map<String, String> chunks) {
    return StateJson.addChunk(encode(rows), chunks);
  }

  public static List<RowFingerprint> decode(String chunk, CursorType type) {
    return chunk.lines().map(line -> parse(line, type)).toList();
  }

  private static RowFingerprint parse(String line, CursorType type) {
    int space = line.indexOf(' ');
    CursorValue cursor = new CursorValue(type, new BigDecimal(line.substring(0, space)));
    return new RowFingerprint(cursor, line.substring(space + 1));
  }
}
