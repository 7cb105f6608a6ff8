package dev.tidemark.cli;

import dev.tidemark.cli.output.Reporter;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.cli.output.VerifyResultFormatter;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.FlowLauncher;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.pipelines.verify.Verifier;
import dev.tidemark.pipelines.verify.VerifyResult;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Compares table sinks with their sources, up to the watermark. Exits 1 if they differ.",
    footer = "%nBeam options may follow --.")
final class VerifyVerb extends Verb {
  @Parameters(paramLabel = "NAME", description = NAMES)
  List<String> names = new ArrayList<>();

  @Option(
      names = "--repair",
      order = 1,
      description = "Repairs the keys that differ, and no others.")
  boolean repair;

  @Option(
      names = "--limit",
      order = 2,
      paramLabel = "N",
      description = "Lists at most N keys of each kind; 20 if absent.")
  int limit = 20;

  @Option(names = "--json", order = 3, description = "Prints a list with one object for each sink.")
  boolean json;

  @Mixin RunnerOption runner = new RunnerOption();

  private List<String> beamArguments = List.of();

  @Override
  void accept(List<String> arguments) {
    beamArguments = arguments;
  }

  @Override
  int run(CommandContext context) {
    runner.require(context.runner());
    if (limit < 0) {
      throw usage("--limit is below zero", "give a number of keys");
    }
    LoadedProject loaded = loadProject(context);
    PipelineIndex.Selection chosen = select(loaded, names);
    Terminal terminal = context.terminal();
    List<VerifyResult> results = new ArrayList<>();
    List<Problem> errors = new ArrayList<>();
    try (RunnerAdapter.Session session = loaded.open(context.runner(), beamArguments);
        Reporter reporter = new TextReporter(terminal, context.cancelled(), false)) {
      checkCluster(loaded, chosen, session, reporter);
      Backends backends = context.backends().apply(loaded.backendsFor(session));
      Verifier verifier = new Verifier(loaded.spec(), backends, reporter, session);
      for (Flow flow : chosen.flows()) {
        for (FlowOutput output :
            flow.outputs().stream().filter(each -> each.isOfAny(chosen.pipelines())).toList()) {
          try {
            reporter.flowStarted(flow.keys(), List.of(output.key()));
            VerifyResult result = verifier.verify(flow, output, repair, limit);
            results.add(result);
            (json ? List.<String>of() : VerifyResultFormatter.lines(result))
                .forEach(terminal::print);
            result.problem().ifPresent(errors::add);
          } catch (FailureContext.Failure | ClusterJobException | TidemarkException e) {
            errors.add(JobFailure.of(e).problem());
          }
        }
      }
    }
    if (json) {
      terminal.print(VerifyResultFormatter.json(results));
    }
    // A log of files beside a table must not make every comparison of that table fail.
    errors.replaceAll(
        error ->
            error.code() == ErrorCode.CANNOT_COMPARE && !results.isEmpty()
                ? new Problem(ErrorCode.NOT_COMPARED, error.what(), error.place(), error.fix())
                : error);
    errors.stream().distinct().forEach(terminal::report);
    return ErrorCode.exitCodeOf(errors);
  }

  private void checkCluster(
      LoadedProject loaded,
      PipelineIndex.Selection chosen,
      RunnerAdapter.Session session,
      Reporter reporter) {
    if (session.cluster().filter(cluster -> !cluster.attached()).isPresent()) {
      throw usage(
          "'verify' cannot be detached, because the launcher compares what the workers have read",
          "submit it in a way that waits, such as 'flink run' with no -d");
    }
    List<Flow> compared = new ArrayList<>();
    for (Flow flow : chosen.flows()) {
      List<FlowOutput> outputs =
          flow.outputs().stream()
              .filter(each -> each.isOfAny(chosen.pipelines()) && each.has(Capability.VERIFY))
              .toList();
      if (!outputs.isEmpty()) {
        compared.add(new Flow(flow.inputs(), outputs));
      }
    }
    new FlowLauncher(loaded.spec(), loaded.backends(), reporter, session).checkCluster(compared);
  }
}
