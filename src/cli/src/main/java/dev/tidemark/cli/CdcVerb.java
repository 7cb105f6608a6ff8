package dev.tidemark.cli;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.log.ChangeLogAdmin;
import dev.tidemark.engine.run.StateEditor;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cdc",
    description = "Sets up, shows and removes the reading of change logs.",
    subcommands = {CdcVerb.Setup.class, CdcStatusVerb.class, CdcVerb.Drop.class})
final class CdcVerb {
  static final String NONE = "No entity has 'mode: cdc'.";

  private CdcVerb() {}

  /**
   * With no name, that is also the entities that no sink gets, and those of a mirror that are
   * failing.
   */
  static List<ReadSpec> entitiesOf(ChangeLogAdmin admin, PipelineIndex.Selection selection) {
    Set<String> keys =
        selection.flows().stream().flatMap(flow -> flow.keys().stream()).collect(toSet());
    return admin.entities().stream()
        .filter(read -> selection.pipelines().isEmpty() || keys.contains(read.key().toString()))
        .toList();
  }

  static ChangeLogAdmin admin(CommandContext context, LoadedProject loaded) {
    return new ChangeLogAdmin(
        loaded.spec(), Verb.backends(context, loaded), Verb.warningPrinter(context));
  }

  @Command(
      name = "setup",
      description = "Runs the statements that the change logs need, and lists what SQL cannot do.")
  static final class Setup extends Verb {
    @Parameters(paramLabel = "NAME", description = NAMES)
    List<String> names = new ArrayList<>();

    @Option(names = "--dry-run", description = "Prints the statements, and runs none.")
    boolean dryRun;

    @Override
    int run(CommandContext context) {
      LoadedProject loaded = loadProject(context);
      ChangeLogAdmin admin = admin(context, loaded);
      List<ReadSpec> tables = entitiesOf(admin, select(loaded, names));
      Terminal terminal = context.terminal();
      List<String> planned = new ArrayList<>();
      List<Problem> left =
          dryRun
              ? admin.planSetup(tables, planned::add)
              : admin.setup(tables, statement -> terminal.print("Ran: " + statement));
      planned.forEach(statement -> terminal.print(statement + ";"));
      left.forEach(terminal::report);
      if (left.isEmpty() && planned.isEmpty()) {
        List<String> keys = tables.stream().map(read -> read.key().toString()).toList();
        terminal.print(
            keys.isEmpty()
                ? NONE
                : "Ready to read the changes of " + String.join(", ", keys) + ".");
      }
      return ErrorCode.exitCodeOf(left);
    }
  }

  @Command(
      name = "drop",
      description =
          "Forgets an entity's place in its log, and drops the slot if Tidemark made it and no"
              + " other entity reads it.")
  static final class Drop extends Verb {
    @Parameters(paramLabel = "KEY", description = "The entity, as connection.entity, or a mirror.")
    String key = "";

    @Option(
        names = {"--yes", "-y"},
        order = 80,
        description = "Does not ask first.")
    boolean yes;

    @Override
    int run(CommandContext context) {
      LoadedProject loaded = loadProject(context);
      ChangeLogAdmin admin = admin(context, loaded);
      List<ReadSpec> entities = loaded.index().keysOf(key).stream().map(admin::entity).toList();
      if (!yes) {
        context
            .terminal()
            .confirm(
                key
                    + " will lose its place in the log, and need a new snapshot to go on. Go"
                    + " ahead?");
      }
      List<String> placed =
          entities.stream()
              .filter(admin::hasPosition)
              .map(entity -> entity.key().toString())
              .toList();
      if (!placed.isEmpty()) {
        StateEditor editor = new StateEditor(loaded.spec(), admin.backends(), admin.listener());
        editor.apply(placed, stored -> editor.reset(stored, "cdc drop"), edits -> {});
      }
      for (ReadSpec entity : entities) {
        context.terminal().print(entity.key() + " has no place in the log now.");
        admin.drop(entity).forEach(context.terminal()::print);
      }
      return 0;
    }
  }
}
