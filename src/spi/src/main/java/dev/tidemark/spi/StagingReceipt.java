package dev.tidemark.spi;

import java.io.Serializable;
import java.util.List;

/**
 * Proof that one attempt staged its rows. This record is stored in state.
 *
 * @param split orders the receipts of a load, and is unique among them. Rows from a user's own Beam
 *     pipeline are numbered only after they are staged, so it may differ from the staged number.
 * @param location where the rows are, in the sink's own terms
 * @param bytes the size of a staged file; 0 for rows in a table
 */
public record StagingReceipt(int split, String location, long rows, long bytes)
    implements Serializable {
  public static long totalRows(List<StagingReceipt> receipts) {
    return receipts.stream().mapToLong(StagingReceipt::rows).sum();
  }
}
