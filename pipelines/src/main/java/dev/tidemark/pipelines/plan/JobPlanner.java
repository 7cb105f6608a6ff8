package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.SinkLedger;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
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
  private final List<EntityState> states;
  private final Set<Problem> warnings = new LinkedHashSet<>();
  private final LoadMetadata notes;

  /** {@code states} has a record for each of the flow's keys, and was read before any ledger is. */
  public JobPlanner(Job job, List<EntityState> states) {
    this.job = job;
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
            || flow.outputs().stream().anyMatch(output -> flow.incrementsOf(output).isEmpty())
            || states.stream().allMatch(state -> state.committed().position() == null);
    return mustRun ? Optional.empty() : plan(SourcePlanner.Depth.PROBE);
  }

  /** Nothing, if a probe has found work without making a plan. */
  private Optional<JobPlan> plan(SourcePlanner.Depth depth) {
    Flow flow = job.flow();
    ProgressListener observer = job.monitor().observer();
    if (states.stream().anyMatch(state -> state.intent() != null)) {
      throw new TidemarkException(
          ErrorCode.OVERTAKEN,
          "another run is committing " + String.join(", ", flow.keys()),
          null,
          "run again");
    }
    Map<String, SinkLedger> ledgers = new HashMap<>();
    flow.outputs()
        .forEach(
            output ->
                ledgers.put(
                    output.key(),
                    Retries.onSink(job.backends(), observer, output.write(), Sink::ledger)));
    StateValidator continuity = new StateValidator(job, ledgers, warnings::add, notes);
    List<SourcePlanner.Planned> found = new ArrayList<>();
    for (int i = 0; i < flow.inputs().size(); i++) {
      SourcePlanner.Result result =
          survey(new SourcePlanner(job, flow.inputs().get(i), continuity, depth), states.get(i));
      if (result instanceof SourcePlanner.Planned each) {
        found.add(each);
      } else if (result == SourcePlanner.Unplanned.HAS_WORK) {
        return Optional.empty();
      }
    }
    if (found.size() == flow.inputs().size()) {
      new QueryChangeDetector(continuity, found).check();
    }
    JobPlan plan = assemble(found, continuity, depth);
    if (plan.isIdle() && depth != SourcePlanner.Depth.ADVICE) {
      // No commit follows, after which they could be saved.
      LoadMetadata.save(job.backends(), plan.notes());
    }
    return Optional.of(plan);
  }

  private JobPlan assemble(
      List<SourcePlanner.Planned> found, StateValidator continuity, SourcePlanner.Depth depth) {
    Flow flow = job.flow();
    ProgressListener observer = job.monitor().observer();
    List<StartingState> baselines =
        flow.inputs().isEmpty()
            ? List.of(continuity.ofFull(states.get(0), flow.outputs()))
            : found.stream().map(SourcePlanner.Planned::baseline).toList();
    List<ReadPlan> readings = found.stream().map(SourcePlanner.Planned::reading).toList();
    boolean hasWork =
        flow.outputs().stream().anyMatch(output -> flow.incrementsOf(output).isEmpty())
            || found.stream()
                .anyMatch(each -> each.reading().increment() != null && each.hasWork());
    if (found.size() < flow.inputs().size() || (!hasWork && depth != SourcePlanner.Depth.ADVICE)) {
      return new JobPlan(
          UUID.randomUUID().toString(),
          baselines,
          readings,
          List.of(),
          List.of(),
          List.copyOf(warnings),
          notes.pending());
    }
    List<QueryPlan> feeds = new WritePlanner(job, found, baselines, continuity).build();
    if (depth != SourcePlanner.Depth.PROBE) {
      feeds.forEach(
          feed ->
              feed.targets()
                  .forEach(
                      target ->
                          Retries.withSink(
                              job.backends(),
                              observer,
                              target.output().write(),
                              sink -> warnings.addAll(sink.check(target.load())))));
    }
    return new JobPlan(
        UUID.randomUUID().toString(),
        baselines,
        readings,
        hasWork ? feeds : List.of(),
        splits(found),
        List.copyOf(warnings),
        notes.pending());
  }

  private SourcePlanner.Result survey(SourcePlanner survey, EntityState stored) {
    ReadSpec read = survey.input().read();
    Supplier<SourcePlanner.Result> attempt =
        () -> {
          try (Source source = job.backends().source(read)) {
            return survey.take(stored, source);
          }
        };
    return Retries.get(job.monitor().observer(), () -> FailureContext.of(read).get(attempt));
  }

  private static List<JobPlan.Split> splits(List<SourcePlanner.Planned> found) {
    List<JobPlan.Split> splits = new ArrayList<>();
    for (SourcePlanner.Planned source : found) {
      for (int slice = 0; slice < source.splits().size(); slice++) {
        for (String where : source.splits().get(slice)) {
          splits.add(
              new JobPlan.Split(splits.size(), source.reading().input().key(), slice, where));
        }
      }
    }
    return splits;
  }
}
