package dev.tidemark.cli;

import dev.tidemark.engine.run.StateEditor;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.state.EntityState;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "state",
    description = "Shows and edits watermarks.",
    subcommands = {
      StateShowVerb.class,
      StateVerb.SetValue.class,
      StateVerb.Rollback.class,
      StateVerb.Clear.class
    })
final class StateVerb {
  /** An edit of one entity. */
  abstract static class OfOne extends EditVerb {
    @Parameters(paramLabel = "KEY", description = "The entity, as connection.entity.")
    String key = "";

    @Override
    final List<String> keys(StateEditor editor, PipelineIndex index) {
      return List.of(index.keyOf(key));
    }
  }

  @Command(name = "set", description = "Takes every row up to a value as loaded.")
  static final class SetValue extends OfOne {
    @Option(
        names = "--value",
        paramLabel = "V",
        required = true,
        description = "A number, or an ISO date or time.")
    String value = "";

    @Override
    StateEditor.Edit edit(StateEditor editor, EntityState stored) {
      return editor.set(stored, value);
    }
  }

  @Command(name = "rollback", description = "Goes back to the watermark that a run left.")
  static final class Rollback extends OfOne {
    @Option(
        names = "--to-run",
        paramLabel = "ID",
        required = true,
        description = "A run that 'state show KEY' lists.")
    String run = "";

    @Override
    StateEditor.Edit edit(StateEditor editor, EntityState stored) {
      return editor.rollback(stored, run);
    }
  }

  @Command(name = "clear", description = "Clears one watermark, as 'reset' does.")
  static final class Clear extends OfOne {
    @Override
    StateEditor.Edit edit(StateEditor editor, EntityState stored) {
      return editor.reset(stored, "clear");
    }
  }
}
