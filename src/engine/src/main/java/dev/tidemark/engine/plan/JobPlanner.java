package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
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
import org.jspecify.annotations.Nullable;

/** Plans a job. The launcher, the {@code plan} command and the job itself all use this class. */
public final class JobPlanner {
  private final Job job;
  private final ProgressListener listener;
  private final List<EntityState> states;
  private final Set<Problem> warnings = new LinkedHashSet<>();
  private final LoadMetadata notes;
  private final Map<String, SinkLedger> expectedLedgers;
  private final @Nullable SnapshotHolder snapshots;
  private final Map<String, Optional<String>> leafSnapshots = new HashMap<>();

  /** {@code states} has a record for each of the flow's keys. Read them before any ledger. */
  public JobPlanner(Job job, ProgressListener listener, List<EntityState> states) {
    this(job, listener, states, ExpectedCommit.NONE, null);
  }

  /**
   * Creates a planner for the launcher's own process.
   *
   * @param expected what the commit before this job will leave, if it is still publishing
   * @param snapshots null if splits must not share a snapshot
   */
  public JobPlanner(
      Job job,
      ProgressListener listener,
      List<EntityState> states,
      ExpectedCommit expected,
      @Nullable SnapshotHolder snapshots) {
    expectedLedgers = expected.ledgers();
    this.snapshots = snapshots;
    this.job = job;
    this.listener = listener;
    this.states = states;
    notes = new LoadMetadata(job.backends());
    expected.notes().forEach(notes::assumeSaved);
  }

  /** The plan that a job carries out. */
  public JobPlan plan() {
    return plan(SourcePlanner.Depth.JOB).orElseThrow();
  }

  /** The plan to show to a user, with performance advice. */
  public JobPlan explain() {
    return plan(SourcePlanner.Depth.ADVICE).orElseThrow();
  }

  /**
   * Makes a cheap plan that shows whether there is work, and how much. Empty if there is certainly
   * work, and planning it would be expensive.
   */
  public Optional<JobPlan> probe() {
    boolean mustRun =
        job.request().fullRefresh()
            || job.request().reload() != null
            || hasFullRead()
            || states.stream().allMatch(state -> state.committed().position() == null);
    return mustRun ? Optional.empty() : plan(SourcePlanner.Depth.PROBE);
  }

  /** Plans only the slices of a flow with one source. Empty if that source has no columns yet. */
  public Optional<ReadPlan> slices() {
    FlowInput input = job.flow().inputs().get(0);
    SourcePlanner planner =
        new SourcePlanner(job, input, stateValidator(), SourcePlanner.Depth.SLICES, null);
    return planSource(planner, states.get(0)) instanceof SourcePlanner.Planned planned
        ? Optional.of(planned.readPlan())
        : Optional.empty();
  }

  private StateValidator stateValidator() {
    Flow flow = job.flow();
    if (states.stream().anyMatch(state -> state.intent() != null)) {
      String what = "another run is committing " + String.join(", ", flow.keys());
      throw new TidemarkException(ErrorCode.OVERTAKEN, what, "run again");
    }
    Map<String, SinkLedger> ledgers = new HashMap<>(expectedLedgers);
    for (FlowOutput output : flow.outputs()) {
      ledgers.computeIfAbsent(
          output.key(),
          key -> Retries.onSink(job.backends(), listener, output.write(), Sink::ledger));
    }
    return new StateValidator(job, ledgers, warnings::add, notes);
  }

  /** Empty if a probe found work without making a plan. */
  private Optional<JobPlan> plan(SourcePlanner.Depth depth) {
    Flow flow = job.flow();
    StateValidator stateValidator = stateValidator();
    if (snapshots != null) {
      leafSnapshots.putAll(snapshots.exportForLeaves(job));
    }
    List<SourcePlanner.Planned> sources = new ArrayList<>();
    for (int i = 0; i < flow.inputs().size(); i++) {
      FlowInput input = flow.inputs().get(i);
      SourcePlanner planner =
          new SourcePlanner(
              job, input, stateValidator, depth, flow.feedsCommitGroup(input) ? null : snapshots);
      SourcePlanner.Result result = planSource(planner, states.get(i));
      if (result instanceof SourcePlanner.Planned each) {
        sources.add(flow.isExternal() ? SharedRowsPlanner.adapt(each, warnings::add) : each);
      } else if (result == SourcePlanner.Unplanned.HAS_WORK) {
        return Optional.empty();
      }
    }
    if (sources.size() == flow.inputs().size()) {
      new QueryChangeDetector(stateValidator, sources).check();
    }
    JobPlan plan = assemble(sources, stateValidator, depth);
    if (plan.isIdle() && depth != SourcePlanner.Depth.ADVICE) {
      // Notes are normally saved after the commit, but an idle job has no commit.
      LoadMetadata.save(job.backends(), plan.notes());
    }
    return Optional.of(plan);
  }

  private JobPlan assemble(
      List<SourcePlanner.Planned> sources,
      StateValidator stateValidator,
      SourcePlanner.Depth depth) {
    Flow flow = job.flow();

    List<StartingState> startingStates =
        flow.inputs().isEmpty()
            ? List.of(stateValidator.ofFull(states.get(0), flow.outputs()))
            : sources.stream().map(SourcePlanner.Planned::starting).toList();
    List<ReadPlan> readPlans = sources.stream().map(SourcePlanner.Planned::readPlan).toList();
    // The sinks of an external flow may get rows from elsewhere, even if its source has none.
    boolean hasWork =
        hasFullRead()
            || flow.isExternal()
            || sources.stream()
                .anyMatch(each -> each.readPlan().increment() != null && each.hasWork());
    List<QueryPlan> queryPlans = List.of();
    List<JobPlan.Split> splits = List.of();
    if (sources.size() == flow.inputs().size()
        && (hasWork || depth == SourcePlanner.Depth.ADVICE)) {
      List<QueryPlan> all = new WritePlanner(job, sources, startingStates, stateValidator).build();
      boolean writesNothing =
          depth == SourcePlanner.Depth.JOB && JobPlan.onlyAdvancesLog(readPlans, all);
      if (depth != SourcePlanner.Depth.PROBE && !writesNothing) {
        all.forEach(query -> query.sinkPlans().forEach(this::checkSink));
      }
      queryPlans = hasWork ? all : List.of();
      splits = splits(sources);
      readPlans =
          hasWork && snapshots != null
              ? snapshots.shareInCommitGroups(flow, readPlans, leafSnapshots)
              : readPlans;
    }
    String id = UUID.randomUUID().toString();
    return new JobPlan(
        id, startingStates, readPlans, queryPlans, splits, List.copyOf(warnings), notes.pending());
  }

  /** Whether some output has no incremental source, and so always has work. */
  private boolean hasFullRead() {
    Flow flow = job.flow();
    return flow.outputs().stream().anyMatch(output -> flow.incrementalInputsOf(output).isEmpty());
  }

  private void checkSink(SinkPlan plan) {
    WriteSpec write = plan.output().write();
    warnings.addAll(
        Retries.onSink(job.backends(), listener, write, sink -> sink.check(plan.load())));
  }

  private SourcePlanner.Result planSource(SourcePlanner planner, EntityState stored) {
    ReadSpec read = planner.input().read();
    Supplier<SourcePlanner.Result> attempt =
        () -> {
          try (Source source = job.backends().source(read)) {
            return planner.plan(stored, source);
          }
        };
    return Retries.get(listener, FailureContext.of(read), attempt);
  }

  private static List<JobPlan.Split> splits(List<SourcePlanner.Planned> sources) {
    List<JobPlan.Split> splits = new ArrayList<>();
    for (SourcePlanner.Planned source : sources) {
      for (int slice = 0; slice < source.splits().size(); slice++) {
        for (String id : source.splits().get(slice)) {
          splits.add(new JobPlan.Split(splits.size(), source.readPlan().entity(), slice, id));
        }
      }
    }
    return splits;
  }
}
