package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.state.EntityState;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * One execution of a flow's Beam pipeline, which ends in at most one commit.
 *
 * @param number its sinks' commits count up from this, which no other job of the run uses
 * @param versions of the records that it starts from, one for each of the flow's keys
 */
public record Job(
    RunIdentity run,
    int number,
    Flow flow,
    JobRequest request,
    Backends backends,
    WorkerEnvironment environment,
    List<Long> versions)
    implements Serializable {
  public String id() {
    return run.id() + "-" + number;
  }

  public int workers() {
    return environment.workers();
  }

  public String commitOf(FlowOutput output) {
    return run.id() + "-" + (number + flow.outputs().indexOf(output));
  }

  /**
   * The records that it starts from, or nothing if state has moved on. A runner may start a job
   * again from the top, and a second commit under the same id would be taken for the first.
   */
  public Optional<List<EntityState>> states() {
    List<EntityState> states = backends.states(flow.keys());
    return Optional.of(states)
        .filter(all -> all.stream().map(EntityState::version).toList().equals(versions));
  }

  public JobStatusStore statusStore() {
    return new JobStatusStore(backends, flow.mainKey(), id() + " ");
  }
}
