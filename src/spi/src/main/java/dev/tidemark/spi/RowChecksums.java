package dev.tidemark.spi;

import dev.tidemark.spi.type.Schema;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checksums that a database computes over its own rows, so that equal rows need not be read. The
 * checksums of two sources can be compared if both have the same connector.
 */
public interface RowChecksums {
  /** Each split's rows fall in this many buckets, by their keys. */
  int BUCKETS = 256;

  /** How many rows a bucket has, and a sum that changes when any value does. */
  record Sum(long rows, String hashes) {}

  /**
   * The checksum of each bucket that has rows.
   *
   * @param split a split of this source, or of the other source if both have its split column
   * @param absent if not null, only the rows in which this column is NULL count
   */
  Map<Integer, Sum> of(Schema columns, Schema key, String split, @Nullable String absent);

  /** A split with only the rows of some buckets. */
  String narrow(Schema key, String split, Set<Integer> buckets);
}
