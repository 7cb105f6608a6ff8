package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.type.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Fits the number of rows that a driver fetches at a time to the size of the rows. A driver that
 * was asked for one row at a time is left so.
 */
final class FetchSizer {
  private static final int MOST_ROWS = 1000;

  /** Large values can follow small ones with no warning, and a whole fetch must fit in the heap. */
  private static final int MOST_UNBOUNDED_ROWS = 128;

  /** A column that is declared longer than this, or with no length, can hold large values. */
  private static final int BOUNDED_LENGTH = 65_535;

  private final ResultSet result;
  private int most;
  private int fetched;
  private int rows;
  private long bytes;

  FetchSizer(ResultSet result, Schema columns) {
    this.result = result;
    try {
      fetched = result.getFetchSize();
      most = fetched <= 1 ? 0 : MOST_ROWS;
      for (int i = 0; most == MOST_ROWS && i < columns.size(); i++) {
        if (LargeValueErrors.canBeLarge(columns.get(i).type())) {
          int length = result.getMetaData().getPrecision(i + 1);
          most = length > 0 && length <= BOUNDED_LENGTH ? MOST_ROWS : MOST_UNBOUNDED_ROWS;
        }
      }
    } catch (SQLException unsupported) {
      most = 0;
    }
  }

  /** Notes a row that was read. */
  void add(long rowBytes) {
    bytes += rowBytes;
    if (most == 0 || ++rows < fetched) {
      return;
    }
    long fitting = Batch.MAX_BYTES / Math.max(1, bytes / rows);
    fetched = (int) Math.max(1, Math.min(fitting, Math.min(most, 4L * fetched)));
    rows = 0;
    bytes = 0;
    try {
      result.setFetchSize(fetched);
    } catch (SQLException unsupported) {
      most = 0;
    }
  }
}
