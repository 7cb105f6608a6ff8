package dev.tidemark.connectors.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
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
 * Stores a folder's ledger, which decides which of two competing runs may publish. Each method has
 * the contract of the corresponding method of {@link Sink}.
 */
interface FolderLedger {
  ObjectMapper JSON = new ObjectMapper();

  SinkLedger read();

  RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position)
      throws IOException;

  Optional<RowCounts> abandon(SinkLoad load) throws IOException;

  /** Parses a stored ledger, after checking that this version knows its format. */
  static <T> T parse(JsonNode tree, String path, Class<T> type) throws IOException {
    if (!tree.has("format")) {
      throw new IOException("it is not a ledger");
    }
    SinkLedger.requireFormat(tree.path("format").asLong(), path);
    return JSON.treeToValue(tree, type);
  }

  static TidemarkException unreadable(String ledger, IOException e) {
    return new TidemarkException(
            ErrorCode.UNREADABLE_STATE,
            "cannot read the ledger " + ledger,
            "restore it from a backup; or delete it and load everything again with 'tidemark run"
                + " --full-refresh'")
        .because(e);
  }
}
