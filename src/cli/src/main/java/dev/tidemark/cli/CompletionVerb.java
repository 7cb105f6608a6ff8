package dev.tidemark.cli;

import dev.tidemark.spi.problem.Problem;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "completion",
    description =
        "Prints a script that completes verbs and flags. Use it with: source <(tidemark completion"
            + " bash)")
final class CompletionVerb extends Verb {
  @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
  String shell = "";

  @Override
  int run(CommandContext context) {
    if (!shell.matches("bash|zsh")) {
      throw usage("there is no completion for " + Problem.quote(shell), "give bash or zsh");
    }
    // The one script finds out which shell it is in.
    AutoComplete.bash("tidemark", Cli.everyVerb())
        .lines()
        .map(line -> line.replace('\t', ' '))
        .forEach(context.terminal()::print);
    return 0;
  }
}
