package dev.tidemark.cli;

import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.log.ChangeLogAdmin;
import dev.tidemark.engine.run.StateEditor;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.List;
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

  static ChangeLogAdmin admin(CommandContext context, LoadedProject loaded) {
    return new ChangeLogAdmin(
        loaded.spec(), Verb.backends(context, loaded), Verb.warningPrinter(context));
  }

  @Command(
      name = "setup",
      description = "Runs the statements that the change logs need, and lists what SQL cannot do.")
  static final class Setup extends Verb {
    @Override
    int run(CommandContext context) {
      ChangeLogAdmin admin = admin(context, loadProject());
      Terminal terminal = context.terminal();
      List<Problem> left = admin.setup(statement -> terminal.print("Ran: " + statement));
      left.forEach(terminal::report);
      if (left.isEmpty()) {
        List<String> keys = admin.entities().stream().map(read -> read.key().toString()).toList();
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
    @Parameters(paramLabel = "KEY", description = "The entity, as connection.entity.")
    String key = "";

    @Option(
        names = {"--yes", "-y"},
        order = 80,
        description = "Does not ask first.")
    boolean yes;

    @Override
    int run(CommandContext context) {
      LoadedProject loaded = loadProject();
      ChangeLogAdmin admin = admin(context, loaded);
      ReadSpec entity = admin.entity(key);
      if (!yes) {
        context
            .terminal()
            .confirm(
                key
                    + " will lose its place in the log, and need a new snapshot to go on. Go"
                    + " ahead?");
      }
      if (admin.hasPosition(entity)) {
        StateEditor editor = new StateEditor(loaded.spec(), admin.backends(), admin.listener());
        editor.apply(List.of(key), stored -> editor.reset(stored, "cdc drop"), edits -> {});
      }
      context.terminal().print(key + " has no place in the log now.");
      admin.drop(entity).forEach(context.terminal()::print);
      return 0;
    }
  }
}
