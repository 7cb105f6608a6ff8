package dev.tidemark.cli;

import dev.tidemark.cli.output.Reporter;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.cli.output.VerifyResultFormatter;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.run.RunnerAdapter;
import dev.tidemark.pipelines.verify.Verifier;
import dev.tidemark.pipelines.verify.VerifyResult;
import dev.tidemark.sql.Query;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Compares table sinks with their sources, up to the watermark. Exits 1 if they differ.")
final class VerifyVerb extends Verb {
  @Parameters(paramLabel = "NAME", description = "Pipelines. All of them if none is named.")
  List<String> names = new ArrayList<>();

  @Option(names = "--repair", order = 1, description = "Mends the keys that differ, and no others.")
  boolean repair;

  @Option(
      names = "--limit",
      order = 2,
      paramLabel = "N",
      description = "Lists at most N keys of each kind; 20 if absent.")
  int limit = 20;

  @Option(names = "--json", order = 3, description = "Prints a list with one object for each sink.")
  boolean json;

  @Override
  int run(CommandContext host) {
    if (limit < 0) {
      throw usage("--limit is below zero", "give a number of keys");
    }
    LoadedProject workspace = workspace();
    Terminal terminal = host.terminal();
    List<VerifyResult> verdicts = new ArrayList<>();
    List<Problem> errors = new ArrayList<>();
    try (RunnerAdapter.Session engine = engine(host, workspace, List.of());
        Reporter reporter = new TextReporter(terminal, false)) {
      Verifier verifier =
          new Verifier(
              workspace, backends(host, workspace), reporter.observer(host.cancelled()), engine);
      for (Flow flow : workspace.flowsOf(names)) {
        for (FlowOutput output : flow.outputs().stream().filter(this::isNamed).toList()) {
          try {
            reporter.started(flow);
            VerifyResult verdict = verifier.verify(flow, output, repair, limit);
            verdicts.add(verdict);
            (json ? List.<String>of() : VerifyResultFormatter.lines(verdict))
                .forEach(terminal::print);
            verdict.problem().ifPresent(errors::add);
          } catch (FailureContext.Failure | TidemarkException e) {
            errors.add(JobFailure.of(e).problem());
          }
        }
      }
    }
    if (json) {
      terminal.print(VerifyResultFormatter.json(verdicts));
    }
    // A log of files beside a table must not make every comparison of that table fail.
    errors.replaceAll(
        error ->
            error.code() == ErrorCode.CANNOT_COMPARE && !verdicts.isEmpty()
                ? new Problem(ErrorCode.NOT_COMPARED, error.what(), error.place(), error.fix())
                : error);
    errors.stream().distinct().forEach(terminal::report);
    return RunVerb.exitCode(errors.stream().filter(error -> error.code().exitCode() != 0).toList());
  }

  private boolean isNamed(FlowOutput output) {
    return names.isEmpty()
        || output.query().withRefs().stream().map(Query::name).anyMatch(names::contains);
  }
}
