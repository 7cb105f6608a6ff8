package dev.tidemark.cli;

import dev.tidemark.cli.output.PlanFormatter;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.run.ClusterInfo;
import dev.tidemark.pipelines.run.FlowLauncher;
import dev.tidemark.pipelines.run.RunnerAdapter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.options.PipelineOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Shows what a run would read and write, and changes nothing.")
final class PlanVerb extends Verb {
  private static final int SLICES_SHOWN = 10;

  @Parameters(paramLabel = "NAME", description = "Pipelines. All of them if none is named.")
  List<String> names = new ArrayList<>();

  @Override
  int run(CommandContext host) {
    LoadedProject workspace = workspace();
    workspace.warnings().forEach(host.terminal()::report);
    return planEach(
        host,
        workspace,
        workspace.flowsOf(names),
        SLICES_SHOWN,
        (flow, plan) -> PlanFormatter.of(flow, plan).forEach(host.terminal()::print));
  }

  /** Plans each flow, reports what goes wrong, and returns the exit code. */
  static int planEach(
      CommandContext host,
      LoadedProject workspace,
      List<Flow> flows,
      int slices,
      BiConsumer<Flow, JobPlan> show) {
    ProgressListener observer = warner(host);
    FlowLauncher launcher =
        new FlowLauncher(
            workspace, backends(host, workspace), observer, new NoEngine(threads(workspace)));
    Set<Problem> errors = new LinkedHashSet<>();
    for (Flow flow : flows) {
      try {
        Optional<JobPlan> plan = launcher.plan(flow, slices);
        if (plan.isPresent()) {
          plan.get().warnings().forEach(observer::warn);
          show.accept(flow, plan.get());
        } else {
          host.terminal()
              .print(
                  String.join(", ", flow.keys())
                      + ": a commit is open, which the next run finishes first");
        }
      } catch (FailureContext.Failure | TidemarkException e) {
        errors.add(JobFailure.of(e).problem());
      }
    }
    errors.forEach(host.terminal()::report);
    return RunVerb.exitCode(errors);
  }

  /** Planning starts no job, so it needs no runner. */
  private record NoEngine(int workers) implements RunnerAdapter.Session {
    @Override
    public Optional<ClusterInfo> cluster() {
      return Optional.empty();
    }

    @Override
    public PipelineOptions options() {
      throw new IllegalStateException("a plan runs nothing");
    }
  }
}
