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
 * Stands for one delivered row. A chunk of them is a multiset.
 *
 * @param hash of the row's values, or {@link #ANY}
 */
public record RowFingerprint(CursorValue cursor, String hash) implements Serializable {
  /** Matches any row at its cursor. It is what is left of a hash over columns that have changed. */
  public static final String ANY = "*";

  public RowFingerprint withAnyHash() {
    return new RowFingerprint(cursor, ANY);
  }

  /** One line each, in order, so that equal sets make equal chunks. */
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
