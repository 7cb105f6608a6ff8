package dev.tidemark.cli;

import dev.tidemark.api.RunRequest;
import dev.tidemark.cli.metrics.MetricsPublisher;
import dev.tidemark.cli.output.JsonReporter;
import dev.tidemark.cli.output.Reporter;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Loads what has changed.",
    footer = "%nBeam options may follow --.")
final class RunVerb extends Verb {

  @Parameters(
      paramLabel = "NAME",
      description =
          "Pipelines, mirrors or mirrored tables. Those that commit together with them run too.")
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

  @Mixin RunnerOption runner = new RunnerOption();

  @Option(
      names = "--detach",
      order = 21,
      description = "Submits one job to the cluster, prints its id, and does not wait.")
  boolean detach;

  @Option(
      names = "--every",
      order = 30,
      paramLabel = "TIME",
      description = "Stays up, and starts a run at this interval, such as 5s.")
  Optional<String> every = Optional.empty();

  @Mixin MetricsOptions metricsOptions = new MetricsOptions();

  private List<String> beamArguments = List.of();

  @Override
  void accept(List<String> arguments) {
    beamArguments = arguments;
  }

  @Override
  int run(CommandContext context) {
    RunRequest request = request();
    runner.require(context.runner());
    Duration interval = interval();
    try (MetricsPublisher metrics = metricsOptions.open(context.terminal())) {
      return new RunScheduler(context, interval, metrics)
          .run(project, request, cancelled -> reporter(context.terminal(), cancelled));
    }
  }

  private Reporter reporter(Terminal terminal, BooleanSupplier cancelled) {
    if (logFormat.equals("json")) {
      return new JsonReporter(terminal, cancelled);
    }
    TextReporter text = new TextReporter(terminal, cancelled, untilCaughtUp || maxRuns.isPresent());
    return every.isPresent() ? text.hidingIdleFlows() : text;
  }

  private @Nullable Duration interval() {
    if (detach && (every.isPresent() || metricsOptions.isGiven())) {
      throw usage(
          "--every and the metrics need a launcher that stays up", "drop them, or drop --detach");
    }
    if (every.isPresent() && (fullRefresh || from.isPresent())) {
      throw usage(
          "--every would load the same rows again on every run",
          "drop --full-refresh, --from and --to, or run once with them first");
    }
    return every
        .map(
            text ->
                OptionType.duration(text)
                    .filter(time -> !time.isZero())
                    .orElseThrow(
                        () ->
                            usage(
                                "--every is " + Problem.quote(text),
                                "give a duration above zero, such as 5s, 10m or 1h")))
        .orElse(null);
  }

  private RunRequest request() {
    if (!logFormat.matches("text|json")) {
      throw usage("--log-format is " + Problem.quote(logFormat), "give text or json");
    }
    if (from.isPresent() != to.isPresent()) {
      throw usage("--from and --to go together", "give both ends of the range");
    }
    if (all && !(names.isEmpty() && selectors.isEmpty())) {
      throw usage("--all is given together with a choice of pipelines", "keep one of them");
    }
    RunRequest request =
        RunRequest.of(names.toArray(String[]::new))
            .withSelectors(selectors.toArray(String[]::new))
            .withVariables(variables())
            .withBeamOptions(beamArguments.toArray(String[]::new))
            .withParallelSlices(parallelSlices);
    request = untilCaughtUp ? request.untilCaughtUp() : request;
    request = maxRuns.isPresent() ? request.withMaxSlices(maxRuns.get()) : request;
    request = fullRefresh ? request.withFullRefresh() : request;
    request = from.isPresent() ? request.withRange(from.get(), to.orElseThrow()) : request;
    request = detach ? request.detached() : request;
    return failFast ? request.withFailFast() : request;
  }
}
