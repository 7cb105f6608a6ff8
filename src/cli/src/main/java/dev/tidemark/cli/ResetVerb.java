package dev.tidemark.cli;

import dev.tidemark.engine.run.StateEditor;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.state.EntityState;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "reset",
    description =
        "Clears state, so that the next run loads from the start. It never touches a target.")
final class ResetVerb extends EditVerb {
  @Parameters(paramLabel = "KEY", description = "Entities, each as connection.entity, or mirrors.")
  List<String> keys = new ArrayList<>();

  @Option(names = "--all", description = "Every entity.")
  boolean all;

  @Override
  List<String> keys(StateEditor editor, PipelineIndex index) {
    if (all != keys.isEmpty()) {
      throw usage(
          all ? "both --all and entities are given" : "there is nothing to reset",
          "name entities as connection.entity, or give --all");
    }
    return all
        ? editor.keys()
        : keys.stream().flatMap(name -> index.keysOf(name).stream()).distinct().toList();
  }

  @Override
  StateEditor.Edit edit(StateEditor editor, EntityState stored) {
    return editor.reset(stored, "reset");
  }
}
