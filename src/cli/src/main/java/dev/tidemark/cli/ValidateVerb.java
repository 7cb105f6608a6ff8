package dev.tidemark.cli;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.Retries;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "validate", description = "Checks the project, and changes nothing.")
final class ValidateVerb extends Verb {
  @Option(
      names = "--connect",
      description = "Also checks sources, columns, keys, cursors, state, targets and grants.")
  boolean connect;

  @Override
  int run(CommandContext host) {
    LoadedProject workspace = workspace();
    Terminal terminal = host.terminal();
    workspace.warnings().forEach(terminal::report);
    if (!workspace.project().inertKeys().isEmpty()) {
      terminal.print(
          "Accepted, with no effect: " + String.join(", ", workspace.project().inertKeys()));
    }
    int exit = connect ? connect(host, workspace) : 0;
    if (exit == 0) {
      terminal.print(
          "The project is valid: "
              + DisplayFormat.count(workspace.project().pipelines().size(), "pipeline")
              + ", "
              + DisplayFormat.count(workspace.project().reads().size(), "source")
              + ", "
              + DisplayFormat.count(workspace.writes().size(), "sink")
              + ".");
    }
    return exit;
  }

  private static int connect(CommandContext host, LoadedProject workspace) {
    Backends backends = backends(host, workspace);
    return PlanVerb.planEach(
        host,
        workspace,
        workspace.flows(),
        1,
        (flow, plan) ->
            flow.outputs()
                .forEach(
                    output ->
                        Retries.withSink(
                            backends, warner(host), output.write(), Sink::checkAccess)));
  }
}
