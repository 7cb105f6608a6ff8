package dev.tidemark.spi;

import dev.tidemark.spi.type.Schema;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sums that a database works out over its own rows, so that equal rows need not leave it. They are
 * comparable between two sources of one connector.
 */
public interface RowChecksums {
  /** Each split's rows fall in this many buckets, by their keys. */
  int BUCKETS = 256;

  /** How many rows a bucket has, and a sum that changes when any value does. */
  record Sum(long rows, String hashes) {}

  /**
   * The buckets that have rows.
   *
   * @param split of this source or of the other one, whose split column this has too
   * @param absent a column that is NULL in the rows that count, if not all do
   */
  Map<Integer, Sum> of(Schema columns, Schema key, String split, @Nullable String absent);

  /** A split with only the rows of some buckets. */
  String narrow(Schema key, String split, Set<Integer> buckets);
}
