package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.job.Job;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.EntityState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** Plans a job. The launcher, the {@code plan} verb and the job itself all use this one. */
public final class JobPlanner {
  private final Job job;
  private final ProgressListener listener;
  private final List<EntityState> states;
  private final Set<Problem> warnings = new LinkedHashSet<>();
  private final LoadMetadata notes;

  /** {@code states} has a record for each of the flow's keys, and was read before any ledger is. */
  public JobPlanner(Job job, ProgressListener listener, List<EntityState> states) {
    this.job = job;
    this.listener = listener;
    this.states = states;
    notes = new LoadMetadata(job.backends());
  }

  /** The plan that a job carries out. */
  public JobPlan plan() {
    return plan(SourcePlanner.Depth.JOB).orElseThrow();
  }

  /** The same, with advice, for showing to a user. */
  public JobPlan explain() {
    return plan(SourcePlanner.Depth.ADVICE).orElseThrow();
  }

  /**
   * A plan that says whether there is work, and how much; nothing where there plainly is, and
   * planning it would cost more.
   */
  public Optional<JobPlan> probe() {
    Flow flow = job.flow();
    boolean mustRun =
        job.request().fullRefresh()
            || job.request().reload() != null
            || flow.outputs().stream()
                .anyMatch(output -> flow.incrementalInputsOf(output).isEmpty())
            || states.stream().allMatch(state -> state.committed().position() == null);
    return mustRun ? Optional.empty() : plan(SourcePlanner.Depth.PROBE);
  }

  /** Nothing, if a probe has found work without making a plan. */
  private Optional<JobPlan> plan(SourcePlanner.Depth depth) {
    Flow flow = job.flow();

    if (states.stream().anyMatch(state -> state.intent() != null)) {
      throw new TidemarkException(
          ErrorCode.OVERTAKEN,
          "another run is committing " + String.join(", ", flow.keys()),
          "run again");
    }
    Map<String, SinkLedger> ledgers = new HashMap<>();
    flow.outputs()
        .forEach(
            output ->
                ledgers.put(
                    output.key(),
                    Retries.onSink(job.backends(), listener, output.write(), Sink::ledger)));
    StateValidator stateValidator = new StateValidator(job, ledgers, warnings::add, notes);
    List<SourcePlanner.Planned> found = new ArrayList<>();
    for (int i = 0; i < flow.inputs().size(); i++) {
      SourcePlanner.Result result =
          planner(
              new SourcePlanner(job, flow.inputs().get(i), stateValidator, depth), states.get(i));
      if (result instanceof SourcePlanner.Planned each) {
        found.add(each);
      } else if (result == SourcePlanner.Unplanned.HAS_WORK) {
        return Optional.empty();
      }
    }
    if (found.size() == flow.inputs().size()) {
      new QueryChangeDetector(stateValidator, found).check();
    }
    JobPlan plan = assemble(found, stateValidator, depth);
    if (plan.isIdle() && depth != SourcePlanner.Depth.ADVICE) {
      // No commit follows, after which they could be saved.
      LoadMetadata.save(job.backends(), plan.notes());
    }
    return Optional.of(plan);
  }

  private JobPlan assemble(
      List<SourcePlanner.Planned> found, StateValidator stateValidator, SourcePlanner.Depth depth) {
    Flow flow = job.flow();

    List<StartingState> startingStates =
        flow.inputs().isEmpty()
            ? List.of(stateValidator.ofFull(states.get(0), flow.outputs()))
            : found.stream().map(SourcePlanner.Planned::starting).toList();
    List<ReadPlan> readPlans = found.stream().map(SourcePlanner.Planned::readPlan).toList();
    boolean hasWork =
        flow.outputs().stream().anyMatch(output -> flow.incrementalInputsOf(output).isEmpty())
            || found.stream()
                .anyMatch(each -> each.readPlan().increment() != null && each.hasWork());
    if (found.size() < flow.inputs().size() || (!hasWork && depth != SourcePlanner.Depth.ADVICE)) {
      return new JobPlan(
          UUID.randomUUID().toString(),
          startingStates,
          readPlans,
          List.of(),
          List.of(),
          List.copyOf(warnings),
          notes.pending());
    }
    List<QueryPlan> queryPlans =
        new WritePlanner(job, found, startingStates, stateValidator).build();
    boolean writesNothing =
        depth == SourcePlanner.Depth.JOB && JobPlan.onlyAdvancesLog(readPlans, queryPlans);
    if (depth != SourcePlanner.Depth.PROBE && !writesNothing) {
      queryPlans.forEach(
          queryPlan ->
              queryPlan
                  .sinkPlans()
                  .forEach(
                      target ->
                          Retries.withSink(
                              job.backends(),
                              listener,
                              target.output().write(),
                              sink -> warnings.addAll(sink.check(target.load())))));
    }
    return new JobPlan(
        UUID.randomUUID().toString(),
        startingStates,
        readPlans,
        hasWork ? queryPlans : List.of(),
        splits(found),
        List.copyOf(warnings),
        notes.pending());
  }

  private SourcePlanner.Result planner(SourcePlanner planner, EntityState stored) {
    ReadSpec read = planner.input().read();
    Supplier<SourcePlanner.Result> attempt =
        () -> {
          try (Source source = job.backends().source(read)) {
            return planner.plan(stored, source);
          }
        };
    return Retries.get(listener, () -> FailureContext.of(read).get(attempt));
  }

  private static List<JobPlan.Split> splits(List<SourcePlanner.Planned> found) {
    List<JobPlan.Split> splits = new ArrayList<>();
    for (SourcePlanner.Planned source : found) {
      for (int slice = 0; slice < source.splits().size(); slice++) {
        for (String where : source.splits().get(slice)) {
          splits.add(
              new JobPlan.Split(splits.size(), source.readPlan().input().key(), slice, where));
        }
      }
    }
    return splits;
  }
}
