package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table of wide rows with one query for each range of row ids, because DuckDB fetches long
 * values only for the rows that pass a filter. The ranges cover every id, and nothing can write to
 * the file while it is open for reading.
 */
final class WideTableReader implements BatchReader {
  private static final long CACHE_BYTES = 64 << 20;

  private final DuckDbSession duck;
  private final JdbcSession session;
  private final WideRowLocator widths;
  private final Function<String, DuckDbQuery> queryWhere;
  private final long memory;
  private @Nullable BatchReader range;
  private long next;

  /** {@code queryWhere} gives the query for the rows that meet a condition. */
  WideTableReader(
      DuckDbSession duck,
      JdbcSession session,
      WideRowLocator widths,
      Function<String, DuckDbQuery> queryWhere) {
    this.duck = duck;
    this.session = session;
    this.widths = widths;
    this.queryWhere = queryWhere;
    memory = DuckDbSession.memoryFor(widths.widestChunk());
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = range == null ? null : range.next();
    while (batch == null && next < Long.MAX_VALUE) {
      close();
      long start = next;
      next = widths.endOfRead(start);
      DuckDbQuery query = queryWhere.apply("rowid >= " + start + " AND rowid < " + next);
      try {
        trimCache();
        range =
            duck.read(
                new DuckDbQuery(
                    query.sql(), query.actual(), query.wanted(), widths.widestRow(start, next)),
                session::explain);
      } catch (SQLException e) {
        throw session.explain(e);
      }
      batch = range.next();
    }
    return batch;
  }

  /** Frees memory. DuckDB caches every block that it reads, until it reaches its memory limit. */
  private void trimCache() throws SQLException {
    try {
      duck.limitMemory(CACHE_BYTES);
    } catch (SQLException inUse) {
      System.getLogger(WideTableReader.class.getName())
          .log(System.Logger.Level.DEBUG, "another split needs the memory", inUse);
    }
    duck.limitMemory(memory);
  }

  @Override
  public void close() {
    if (range != null) {
      range.close();
      range = null;
    }
  }
}
