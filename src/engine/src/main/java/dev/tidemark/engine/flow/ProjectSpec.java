package dev.tidemark.engine.flow;

import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.state.StateSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * All that the engine needs to know of a project in order to run it.
 *
 * @param run the run that its templates were filled in for
 * @param name the name under which its state and its ledgers are kept
 * @param reads every entity that some pipeline reads
 * @param flows in order, so that a flow comes after those that write what it reads
 */
public record ProjectSpec(
    RunIdentity run,
    String name,
    Path directory,
    StateSpec state,
    List<ConnectionSpec> connections,
    Map<EntityKey, ReadSpec> reads,
    List<Flow> flows) {
  /** Every sink, by key. */
  public Map<String, WriteSpec> writes() {
    return flows.stream()
        .flatMap(flow -> flow.outputs().stream())
        .collect(Collectors.toMap(FlowOutput::key, FlowOutput::write));
  }
}
