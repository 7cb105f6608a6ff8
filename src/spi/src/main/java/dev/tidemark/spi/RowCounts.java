package dev.tidemark.spi;

import java.io.Serializable;

/**
 * What a commit did to its target.
 *
 * @param superseded staged rows that lost to another row with the same key
 */
public record RowCounts(long inserted, long updated, long deleted, long superseded)
    implements Serializable {
  public static final RowCounts NONE = new RowCounts(0, 0, 0, 0);

  public RowCounts plus(RowCounts other) {
    return new RowCounts(
        inserted + other.inserted,
        updated + other.updated,
        deleted + other.deleted,
        superseded + other.superseded);
  }
}
