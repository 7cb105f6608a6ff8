package dev.tidemark.spi;

import java.io.Serializable;
import java.util.List;

/**
 * Proof that one attempt staged its rows. This record is stored in state.
 *
 * @param location where the rows are, in the sink's own terms
 * @param bytes the size of a staged file; 0 for rows in a table
 */
public record StagingReceipt(int split, String location, long rows, long bytes)
    implements Serializable {
  public static long totalRows(List<StagingReceipt> receipts) {
    return receipts.stream().mapToLong(StagingReceipt::rows).sum();
  }
}
