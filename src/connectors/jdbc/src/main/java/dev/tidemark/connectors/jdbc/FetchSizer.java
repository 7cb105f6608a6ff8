package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.type.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Adjusts a result's fetch size to the size of its rows. A fetch size of one row, or none, is left
 * unchanged.
 */
final class FetchSizer {
  private static final int MAX_ROWS = 1000;

  /** Large values can follow small ones with no warning, and a whole fetch must fit in the heap. */
  private static final int MAX_UNBOUNDED_ROWS = 128;

  /** A column that is declared longer than this, or with no length, can hold large values. */
  private static final int BOUNDED_LENGTH = 65_535;

  private final ResultSet result;
  private int maxRows;
  private int fetchSize;
  private int rows;
  private long bytes;

  FetchSizer(ResultSet result, Schema columns) {
    this.result = result;
    try {
      fetchSize = result.getFetchSize();
      maxRows = fetchSize <= 1 ? 0 : MAX_ROWS;
      for (int i = 0; maxRows == MAX_ROWS && i < columns.size(); i++) {
        if (LargeValueErrors.canBeLarge(columns.get(i).type())) {
          int length = result.getMetaData().getPrecision(i + 1);
          maxRows = length > 0 && length <= BOUNDED_LENGTH ? MAX_ROWS : MAX_UNBOUNDED_ROWS;
        }
      }
    } catch (SQLException unsupported) {
      maxRows = 0;
    }
  }

  /** Records the size of a row that was read. */
  void add(long rowBytes) {
    bytes += rowBytes;
    if (maxRows == 0 || ++rows < fetchSize) {
      return;
    }
    long fitting = Batch.MAX_BYTES / Math.max(1, bytes / rows);
    fetchSize = (int) Math.max(1, Math.min(fitting, Math.min(maxRows, 4L * fetchSize)));
    rows = 0;
    bytes = 0;
    try {
      result.setFetchSize(fetchSize);
    } catch (SQLException unsupported) {
      maxRows = 0;
    }
  }
}
