package dev.tidemark.engine.job;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.state.EntityState;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * One execution of a flow's Beam pipeline, which ends in at most one commit.
 *
 * @param number the first of the numbers in the commit ids of the job's sinks; unique in the run
 * @param versions the version of each of the flow's state records when the job was created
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

  public ScratchFolder scratch() {
    return environment.scratch();
  }

  public String commitOf(FlowOutput output) {
    return run.id() + "-" + (number + flow.outputs().indexOf(output));
  }

  /**
   * Reads the state records that the job starts from. Empty if they have changed since. A runner
   * may restart a job, and its second commit would have the same id as the first.
   */
  public Optional<List<EntityState>> states() {
    List<EntityState> states = backends.states(flow.keys());
    return Optional.of(states)
        .filter(all -> all.stream().map(EntityState::version).toList().equals(versions));
  }

  /** Rows that are only added need no prepare task, unless a range is removed first. */
  public boolean hasPrepareTasks(FlowOutput output) {
    return output.has(Capability.PREPARE_TASKS)
        && (output.write().strategy().isKeyed() || request.reload() != null);
  }

  /** This job with another request, for the states that it really starts from. */
  public Job startingFrom(List<EntityState> states, JobRequest other) {
    List<Long> found = states.stream().map(EntityState::version).toList();
    return new Job(run, number, flow, other, backends, environment, found);
  }

  /** A detached job holds no lease, so its notes are kept where no other run removes them. */
  public JobStatusStore statusStore() {
    String key = environment.attached() ? flow.mainKey() : JobStatusStore.keyOfDetached(run);
    return new JobStatusStore(backends, key, id() + " ");
  }
}
