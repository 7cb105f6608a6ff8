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
 * Everything that the engine needs in order to run a project.
 *
 * @param run the run for which the project's templates were rendered
 * @param name the name under which the project's state and ledgers are stored
 * @param reads every entity that a pipeline reads
 * @param flows sorted so that a flow comes after the flows that write its sources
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
