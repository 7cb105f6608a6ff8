package dev.tidemark.cli;

import dev.tidemark.cli.output.PlanFormatter;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.FlowLauncher;
import dev.tidemark.engine.run.JobExecutor;
import dev.tidemark.engine.run.JobSteps;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Shows what a run would read and write, and changes nothing.")
final class PlanVerb extends Verb {
  private static final int SLICES_SHOWN = 10;

  @Parameters(paramLabel = "NAME", description = NAMES)
  List<String> names = new ArrayList<>();

  @Override
  int run(CommandContext context) {
    LoadedProject loaded = loadProject(context);
    loaded.warnings().forEach(context.terminal()::report);
    return planEach(
        context,
        loaded,
        select(loaded, names).flows(),
        SLICES_SHOWN,
        (flow, plan) -> PlanFormatter.of(flow, plan).forEach(context.terminal()::print));
  }

  /** Plans each flow, reports what goes wrong, and returns the exit code. */
  static int planEach(
      CommandContext context,
      LoadedProject loaded,
      List<Flow> flows,
      int slices,
      BiConsumer<Flow, JobPlan> show) {
    ProgressListener listener = warningPrinter(context);
    FlowLauncher launcher =
        new FlowLauncher(
            loaded.spec(), backends(context, loaded), listener, new NoEngine(loaded.threads()));
    Set<Problem> errors = new LinkedHashSet<>();
    for (Flow flow : flows) {
      try {
        Optional<JobPlan> plan = launcher.plan(flow, slices);
        if (plan.isPresent()) {
          plan.get().warnings().forEach(listener::warn);
          show.accept(flow, plan.get());
        } else {
          context
              .terminal()
              .print(
                  String.join(", ", flow.keys())
                      + ": a commit is open, which the next run finishes first");
        }
      } catch (FailureContext.Failure | TidemarkException e) {
        errors.add(JobFailure.of(e).problem());
      }
    }
    errors.forEach(context.terminal()::report);
    return ErrorCode.exitCodeOf(errors);
  }

  /** Planning starts no job, so it needs no runner. */
  private record NoEngine(int workers) implements JobExecutor {
    @Override
    public Optional<ClusterInfo> cluster() {
      return Optional.empty();
    }

    @Override
    public void execute(JobSteps steps, int splits) {
      throw new IllegalStateException("a plan runs nothing");
    }
  }
}
