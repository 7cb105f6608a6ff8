package dev.tidemark.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.io.ChunkMeter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Locates the wide rows of a DuckDB table from its storage metadata, without reading any value.
 *
 * @param rowBytes for each row id, the size of the widest row from that id up to the next entry
 * @param whole the chunks that DuckDB reads whole, even if a filter picks only a few of their rows
 * @param bytes the approximate total size of the wide rows
 */
record WideRowLocator(NavigableMap<Long, Long> rowBytes, NavigableSet<Long> whole, long bytes) {
  static final WideRowLocator NARROW = new WideRowLocator(new TreeMap<>(), new TreeSet<>(), 0);

  /**
   * Finds the text or binary segments that hold many long values, which are stored in separate
   * blocks. For a segment inside a list or a struct, the rows are unknown, so its whole row group
   * counts.
   */
  private static final String SEGMENTS =
      """
      WITH segments AS (
        SELECT *, column_path = '[' || column_id || ']' AS is_top,
          sum(count) OVER (PARTITION BY row_group_id, column_path ORDER BY segment_id) AS last_row,
          try_cast(regexp_extract(stats, '.*Max String Length: (\\d+)', 1) AS BIGINT) AS longest,
          len(additional_block_ids) * 262144 AS bytes
        FROM pragma_storage_info(%s)),
      row_groups AS (
        SELECT row_group_id, sum(count) AS size, sum(sum(count)) OVER (ORDER BY row_group_id) - sum(count) AS base
        FROM segments WHERE column_path = '[0, 0]' GROUP BY row_group_id)
      SELECT column_name, base + if(is_top, last_row - count, 0), base + if(is_top, last_row, size),
        greatest(longest, if(is_top, 0, bytes // size)), bytes, base, base + size,
        is_top AND compression = 'Uncompressed' AND NOT has_updates
      FROM segments JOIN row_groups USING (row_group_id)
      WHERE longest IS NOT NULL AND (bytes > 8192 * if(is_top, count, size) OR bytes > 64 << 20)\
      """;

  /** Locates the wide rows of the given columns. For a view, none are found. */
  static WideRowLocator of(DuckDbSession duck, String table, Predicate<String> columns) {
    List<List<String>> segments;
    try {
      segments = duck.rows(SEGMENTS.replace("%s", Identifiers.literal(table)));
    } catch (SQLException notATable) {
      return NARROW;
    }
    NavigableMap<Long, Long> widths = new TreeMap<>();
    NavigableSet<Long> whole = new TreeSet<>();
    long bytes = 0;
    for (List<String> segment : segments) {
      if (columns.test(segment.get(0))) {
        long[] found = segment.subList(1, 7).stream().mapToLong(Long::parseLong).toArray();
        long start = found[0];
        long end = found[1];
        widths.merge(start, found[2], Long::sum);
        widths.merge(end, -found[2], Long::sum);
        bytes += found[3];
        long base = found[4];
        for (long chunk = start - (start - base) % ChunkMeter.CHUNK_ROWS;
            chunk < end;
            chunk += ChunkMeter.CHUNK_ROWS) {
          long chunkEnd = Math.min(found[5], chunk + ChunkMeter.CHUNK_ROWS);
          if (chunk < start || chunkEnd > end || !Boolean.parseBoolean(segment.get(7))) {
            whole.add(chunk);
          }
        }
      }
    }
    long width = 0;
    for (Map.Entry<Long, Long> step : widths.entrySet()) {
      width += step.getValue();
      step.setValue(width);
    }
    return new WideRowLocator(widths, whole, bytes);
  }

  boolean isWide() {
    return bytes > ChunkMeter.WIDE_CHUNK_BYTES;
  }

  /** Returns an upper bound for the bytes of one chunk. */
  long widestChunk() {
    return Math.min(bytes, ChunkMeter.CHUNK_ROWS * widestRow(0, Long.MAX_VALUE));
  }

  /** Returns the widest row's size, from {@code start} up to but not including {@code end}. */
  long widestRow(long start, long end) {
    long first = requireNonNullElse(rowBytes.floorKey(start), start);
    return rowBytes.subMap(first, end).values().stream().max(Long::compare).orElse(0L);
  }

  /** Returns the row id at which a read should end, so that it holds at most about two batches. */
  long endOfRead(long start) {
    Long chunk = whole.floor(start);
    if (chunk != null && start < chunk + ChunkMeter.CHUNK_ROWS) {
      return chunk + ChunkMeter.CHUNK_ROWS;
    }
    long end =
        Math.min(
            requireNonNullElse(rowBytes.higherKey(start), Long.MAX_VALUE),
            requireNonNullElse(whole.higher(start), Long.MAX_VALUE));
    long width = widestRow(start, start + 1);
    return width == 0 ? end : Math.min(end, start + Math.max(1, 2L * Batch.MAX_BYTES / width));
  }
}
