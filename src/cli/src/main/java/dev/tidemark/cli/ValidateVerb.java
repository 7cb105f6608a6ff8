package dev.tidemark.cli;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.ProjectFolder;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.spi.Sink;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "validate", description = "Checks the project, and changes nothing.")
final class ValidateVerb extends Verb {
  @Option(
      names = "--connect",
      description = "Also checks sources, columns, keys, cursors, state, targets and grants.")
  boolean connect;

  @Override
  int run(CommandContext context) {
    LoadedProject loaded =
        connect
            ? loadProject(context)
            : adopt(context, ProjectLoader.loadOffline(new ProjectFolder(project), variables()));
    loaded.settings().webhookUrl();
    Terminal terminal = context.terminal();
    loaded.warnings().forEach(terminal::report);
    if (!loaded.ignoredKeys().isEmpty()) {
      terminal.print("Accepted, with no effect: " + String.join(", ", loaded.ignoredKeys()));
    }
    int exit = connect ? connect(context, loaded) : 0;
    int mirrors = loaded.index().mirrors();
    if (select(loaded, List.of()).failures().isEmpty() && exit == 0) {
      terminal.print(
          "The project is valid: "
              + (mirrors == 0 ? "" : DisplayFormat.count(mirrors, "mirror") + ", ")
              + DisplayFormat.count(loaded.pipelines().size(), "pipeline")
              + ", "
              + DisplayFormat.count(loaded.spec().reads().size(), "source")
              + ", "
              + DisplayFormat.count(loaded.spec().writes().size(), "sink")
              + "."
              + (mirrors > 0 && !connect
                  ? " Only --connect lists and checks the tables of a mirror."
                  : ""));
    }
    return exit;
  }

  private static int connect(CommandContext context, LoadedProject loaded) {
    Backends backends = backends(context, loaded);
    return PlanVerb.planEach(
        context,
        loaded,
        loaded.spec().flows(),
        1,
        (flow, plan) ->
            flow.outputs()
                .forEach(
                    output ->
                        Retries.withSink(
                            backends, warningPrinter(context), output.write(), Sink::checkAccess)));
  }
}
