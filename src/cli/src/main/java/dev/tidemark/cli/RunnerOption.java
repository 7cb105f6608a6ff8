package dev.tidemark.cli;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.problem.Problem;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The {@code --runner} option of the verbs that run Beam pipelines. */
final class RunnerOption {
  @Option(
      names = "--runner",
      order = 20,
      paramLabel = "NAME",
      description = "direct (the default), flink, spark or dataflow.")
  Optional<String> runner = Optional.empty();

  /**
   * Each runner has a build of its own, so the option can only confirm the one that was started.
   */
  void require(RunnerAdapter available) {
    String name = runner.orElse(available.name());
    if (!name.equals(available.name())) {
      throw name.matches("direct|flink|spark|dataflow")
          ? Verb.usage(
              "this is the " + available.name() + " build, not the " + name + " one",
              "start it with ./tidemark in a checkout, which builds that runner")
          : Verb.usage(
              "unknown runner " + Problem.quote(name), "use direct, flink, spark or dataflow");
    }
  }
}
