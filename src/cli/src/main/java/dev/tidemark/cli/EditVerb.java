package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.run.StateEditor;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.state.EntityState;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** A verb that changes state by hand, and so asks first. */
abstract class EditVerb extends Verb {
  @Option(
      names = {"--yes", "-y"},
      order = 80,
      description = "Does not ask first.")
  boolean yes;

  abstract List<String> keys(StateEditor editor, PipelineIndex index);

  abstract StateEditor.Edit edit(StateEditor editor, EntityState stored);

  @Override
  final int run(CommandContext context) {
    LoadedProject loaded = loadWithAnyPipelines(context);
    Terminal terminal = context.terminal();
    StateEditor editor =
        new StateEditor(
            loaded.external().withStoredFlows(),
            backends(context, loaded),
            warningPrinter(context));
    Consumer<List<StateEditor.Edit>> consent =
        edits -> {
          edits.forEach(edit -> edit.warnings().forEach(terminal::report));
          if (!yes) {
            terminal.confirm(
                edits.stream().map(EditVerb::describe).collect(joining("; ", "", ". Go ahead?")));
          }
        };
    editor
        .apply(keys(editor, loaded.index()), stored -> edit(editor, stored), consent)
        .forEach(edit -> terminal.print(describe(edit)));
    return 0;
  }

  private static String describe(StateEditor.Edit edit) {
    return edit.stored().key()
        + ": watermark "
        + DisplayFormat.value(edit.stored().committed().watermark())
        + " -> "
        + DisplayFormat.value(edit.next().watermark());
  }
}
