package dev.tidemark.beam;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.run.ExternalLoad;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The plans of all the loads of one pipeline. Every step gets them as a side input. */
record JobPlans(List<Planned> all) implements Serializable {
  /** A load, and its plan. */
  record Planned(ExternalLoad load, JobPlan plan) implements Serializable {}

  /** Empty if the runner has restarted a job whose load had already committed. */
  Optional<Planned> of(String mainKey) {
    return find(flow -> flow.mainKey().equals(mainKey));
  }

  /** Empty in that case too, and if the sink already has the rows that this run reads. */
  Optional<Planned> writing(String sink) {
    return find(flow -> flow.writes().containsKey(sink))
        .filter(
            planned ->
                planned.plan().startingStates().stream().noneMatch(state -> state.isAhead(sink)));
  }

  private Optional<Planned> find(Predicate<Flow> wanted) {
    return all.stream().filter(planned -> wanted.test(planned.load().job().flow())).findFirst();
  }
}
