package dev.tidemark.connectors.files;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * How a folder keeps its ledger, and so settles which of two runs publishes. {@link Sink} states
 * what each method owes.
 */
interface FolderLedger {
  SinkLedger read();

  RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position)
      throws IOException;

  Optional<RowCounts> abandon(SinkLoad load) throws IOException;

  static TidemarkException unreadable(String ledger, IOException e) {
    return new TidemarkException(
            ErrorCode.UNREADABLE_STATE,
            "cannot read the ledger " + ledger,
            "restore it from a backup; or delete it and load everything again with 'tidemark run"
                + " --full-refresh'")
        .because(e);
  }
}
