package dev.tidemark.engine.plan;

import dev.tidemark.spi.SinkLedger;
import java.util.List;
import java.util.Map;

/**
 * What a commit that is still publishing will leave behind, apart from the state records.
 *
 * @param ledgers by sink
 */
public record ExpectedCommit(Map<String, SinkLedger> ledgers, List<LoadMetadata.Note> notes) {
  public static final ExpectedCommit NONE = new ExpectedCommit(Map.of(), List.of());
}
