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
    if (rows.isEmpty()) {
      return null;
    }
    String chunk = encode(rows);
    String id = StateJson.chunkId(chunk);
    chunks.put(id, chunk);
    return id;
  }

  public static List<RowFingerprint> decode(String chunk, CursorType type) {
    return chunk
        .lines()
        .map(
            line -> {
              int space = line.indexOf(' ');
              return new RowFingerprint(
                  new CursorValue(type, new BigDecimal(line.substring(0, space))),
                  line.substring(space + 1));
            })
        .toList();
  }
}
