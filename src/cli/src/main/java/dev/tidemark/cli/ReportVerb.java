package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.cli.report.ReportPage;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Writes the history of runs as one HTML page that needs no other file.")
final class ReportVerb extends Verb {
  private static final int RUNS = 500;

  @Option(
      names = "--out",
      order = 1,
      paramLabel = "FILE",
      description = "Where to write it; .tidemark/report.html in the project if absent.")
  Optional<Path> out = Optional.empty();

  @Override
  int run(CommandContext context) {
    Backends state = stateOnly(context);
    String page =
        new ReportPage(state.project(), RunsVerb.latest(state, RUNS), Instant.now()).html();
    Path file = out.orElse(project.resolve(".tidemark/report.html"));
    try {
      Path folder = requireNonNull(file.toAbsolutePath().getParent());
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.writeString(file, page);
    } catch (IOException e) {
      throw usage(
              "cannot write the report: " + Problem.reason(e),
              "give --out a file that you may write")
          .because(e);
    }
    context.terminal().print("Wrote " + file + ".");
    return 0;
  }
}
