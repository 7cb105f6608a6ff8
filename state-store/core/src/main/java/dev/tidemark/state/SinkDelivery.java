package dev.tidemark.state;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import java.io.Serializable;
import java.util.List;

/**
 * All that one sink needs in order to publish.
 *
 * @param position the position to write in the sink's ledger
 */
public record SinkDelivery(
    String sink, SinkLoad load, List<StagingReceipt> receipts, String position)
    implements Serializable {}
