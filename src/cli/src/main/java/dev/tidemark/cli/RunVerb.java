package dev.tidemark.cli;

import dev.tidemark.cli.output.JsonReporter;
import dev.tidemark.cli.output.Reporter;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.PipelineSpec;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.run.FlowLauncher;
import dev.tidemark.pipelines.run.FlowOutcome;
import dev.tidemark.pipelines.run.RunHistoryRecorder;
import dev.tidemark.pipelines.run.RunOptions;
import dev.tidemark.pipelines.run.RunnerAdapter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Loads what has changed.",
    footer = "%nBeam options may follow --.")
final class RunVerb extends Verb {
  /** Of several failures, the one whose exit code comes first here decides. */
  private static final List<Integer> GRAVITY = List.of(3, 2, 1, 4);

  @Parameters(
      paramLabel = "NAME",
      description = "Pipelines. Those that share a source with them run too.")
  List<String> names = new ArrayList<>();

  @Option(names = "--all", order = 1, description = "Every pipeline, as when none is named.")
  boolean all;

  @Option(
      names = "--select",
      order = 2,
      paramLabel = "tag:NAME",
      description = "The pipelines with a tag.")
  List<String> selectors = new ArrayList<>();

  @Option(
      names = "--until-caught-up",
      order = 3,
      description = "Loads slice after slice, up to the source's maximum at the start.")
  boolean untilCaughtUp;

  @Option(
      names = "--max-runs",
      order = 4,
      paramLabel = "N",
      description = "Loads at most N slices of each entity.")
  Optional<Integer> maxRuns = Optional.empty();

  @Option(
      names = "--parallel-slices",
      order = 5,
      paramLabel = "N",
      description = "Reads N slices in one job.")
  int parallelSlices = 1;

  @Option(
      names = "--full-refresh",
      order = 6,
      description = "Ignores stored state, and saves the new state.")
  boolean fullRefresh;

  @Option(
      names = "--from",
      order = 7,
      paramLabel = "A",
      description =
          "With --to, loads the cursor values, or the files modified, from A to B again. The"
              + " watermark stays.")
  Optional<String> from = Optional.empty();

  @Option(
      names = "--to",
      order = 8,
      paramLabel = "B",
      description = "The last value to load again.")
  Optional<String> to = Optional.empty();

  @Option(
      names = "--fail-fast",
      order = 9,
      description = "Skips the remaining entities after a failure.")
  boolean failFast;

  @Option(
      names = "--log-format",
      order = 10,
      paramLabel = "text|json",
      description = "json prints one event a line.")
  String logFormat = "text";

  @Option(
      names = "--runner",
      order = 11,
      paramLabel = "NAME",
      description = "direct (the default), flink, spark or dataflow.")
  Optional<String> runner = Optional.empty();

  private List<String> beamArguments = List.of();

  @Override
  void accept(List<String> arguments) {
    beamArguments = arguments;
  }

  @Override
  int run(CommandContext host) {
    RunOptions options = options(host.runner());
    LoadedProject workspace = workspace();
    List<Flow> flows = select(workspace);
    List<Problem> errors = new ArrayList<>();
    try (RunnerAdapter.Session engine = engine(host, workspace, beamArguments);
        Reporter reporter =
            logFormat.equals("json")
                ? new JsonReporter(host.terminal(), workspace.run())
                : new TextReporter(host.terminal(), untilCaughtUp || maxRuns.isPresent())) {
      ProgressListener observer = reporter.observer(host.cancelled());
      FlowLauncher launcher =
          new FlowLauncher(workspace, backends(host, workspace), observer, engine);
      launcher.requireReach(flows);
      if (engine.cluster().filter(cluster -> !cluster.attached()).isPresent()) {
        if (options.slices() > options.parallel()) {
          throw usage(
              "a template holds one job",
              "use --parallel-slices in place of --until-caught-up and --max-runs");
        }
        if (logFormat.equals("json")) {
          throw usage(
              "writing a template runs nothing, so there are no events", "drop --log-format json");
        }
        workspace.warnings().forEach(observer::warn);
        launcher.submit(flows.get(0), options);
        host.terminal().print("Wrote the job for " + String.join(", ", flows.get(0).keys()) + ".");
        return 0;
      }
      reporter.runStarted(flows);
      workspace.warnings().forEach(observer::warn);
      launcher.expect(flows);
      RunHistoryRecorder records =
          new RunHistoryRecorder(workspace.run(), backends(host, workspace), observer);
      records.save(null);
      for (Flow flow : flows) {
        if (!errors.isEmpty() && (failFast || host.cancelled().getAsBoolean())) {
          reporter.skipped(flow);
          continue;
        }
        reporter.started(flow);
        FlowOutcome result = launcher.run(flow, options);
        reporter.completed(result);
        errors.addAll(result.errors());
        records.add(result);
      }
      launcher.finish();
      records.save(exitCode(errors));
      reporter.runCompleted(exitCode(errors));
    }
    return exitCode(errors);
  }

  static int exitCode(Collection<Problem> errors) {
    return errors.stream()
        .map(error -> error.code().exitCode())
        .min(Comparator.comparing(GRAVITY::indexOf))
        .orElse(0);
  }

  private RunOptions options(RunnerAdapter available) {
    if (!logFormat.matches("text|json")) {
      throw usage("--log-format is " + Problem.show(logFormat), "give text or json");
    }
    if (maxRuns.orElse(1) < 1
        || parallelSlices < 1
        || parallelSlices > FlowLauncher.MAX_PARALLEL_SLICES) {
      throw usage(
          "a number of slices is out of range",
          "give --max-runs at least 1, and --parallel-slices from 1 to "
              + FlowLauncher.MAX_PARALLEL_SLICES);
    }
    if (from.isPresent() != to.isPresent()) {
      throw usage("--from and --to go together", "give both ends of the range");
    }
    if (from.isPresent()
        && (fullRefresh || untilCaughtUp || maxRuns.isPresent() || parallelSlices > 1)) {
      throw usage(
          "--from and --to load one range, and leave the watermark alone",
          "drop --full-refresh, --until-caught-up, --max-runs and --parallel-slices");
    }
    requireRunner(available);
    return new RunOptions(
        maxRuns.orElse(untilCaughtUp ? Integer.MAX_VALUE : parallelSlices),
        maxRuns.isPresent(),
        parallelSlices,
        fullRefresh,
        from.map(first -> new JobRequest.Range(first, to.orElseThrow())).orElse(null));
  }

  private void requireRunner(RunnerAdapter available) {
    String name = runner.orElse(available.name());
    if (!name.equals(available.name())) {
      throw name.matches("direct|flink|spark|dataflow")
          ? usage(
              "this is the " + available.name() + " build, not the " + name + " one",
              "start it with ./tidemark in a checkout, which builds that runner")
          : usage("unknown runner " + Problem.show(name), "use direct, flink, spark or dataflow");
    }
  }

  private List<Flow> select(LoadedProject workspace) {
    if (all && !(names.isEmpty() && selectors.isEmpty())) {
      throw usage("--all is given together with a choice of pipelines", "keep one of them");
    }
    List<String> chosen = new ArrayList<>(names);
    List<PipelineSpec> pipelines = workspace.project().pipelines();
    List<String> known =
        pipelines.stream()
            .flatMap(pipeline -> pipeline.tags().stream())
            .distinct()
            .map(tag -> "tag:" + tag)
            .toList();
    for (String selector : selectors) {
      if (!known.contains(selector)) {
        throw usage(
            "--select " + Problem.show(selector) + " matches no pipeline",
            known.isEmpty()
                ? "add 'tags' in a file under pipelines/configs, and write tag:NAME"
                : NameSuggestions.among(selector, known));
      }
      pipelines.stream()
          .filter(pipeline -> pipeline.tags().contains(selector.substring("tag:".length())))
          .forEach(pipeline -> chosen.add(pipeline.name()));
    }
    List<Flow> flows = workspace.flowsOf(chosen);
    if (from.isPresent()) {
      FlowLauncher.requireOneCursor(flows);
    }
    return flows;
  }
}
