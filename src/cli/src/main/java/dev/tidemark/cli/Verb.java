package dev.tidemark.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.connectors.jdbc.IdleConnections;
import dev.tidemark.core.batch.JsonText;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.problem.WaitNotices;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.run.RunnerAdapter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine.Option;

/** What every verb takes. */
abstract class Verb {
  @Option(
      names = "--project",
      paramLabel = "DIR",
      order = 90,
      description = "The project's folder. The current one if absent.")
  Path project = Path.of("");

  @Option(
      names = "--vars",
      paramLabel = "JSON",
      order = 91,
      description = "Values for var(), as a JSON object. They win over project.yml.")
  String vars = "{}";

  @Option(names = "--debug", order = 92, description = "Shows engine logs and stack traces.")
  boolean debug;

  /** Does the work, and returns the exit code. */
  abstract int run(CommandContext host);

  /** Takes what follows {@code --}. */
  void accept(List<String> beamArguments) {
    if (!beamArguments.isEmpty()) {
      throw usage("only 'run' takes Beam options after --", "remove them");
    }
  }

  final int start(CommandContext host, List<String> beamArguments) {
    Logger.getLogger("").setLevel(debug ? Level.INFO : Level.OFF);
    accept(beamArguments);
    IdleConnections connections = IdleConnections.keep();
    try (connections) {
      return WaitNotices.sendTo(host.terminal()::report, () -> run(host));
    }
  }

  final LoadedProject workspace() {
    return LoadedProject.load(project, variables(), Clock.systemUTC());
  }

  static Backends backends(CommandContext host, LoadedProject workspace) {
    return host.backends().apply(Backends.of(workspace.project()));
  }

  static RunnerAdapter.Session engine(
      CommandContext host, LoadedProject workspace, List<String> beamArguments) {
    try {
      return host.runner().open(beamArguments, threads(workspace));
    } catch (IllegalArgumentException e) {
      throw usage(
              "a Beam option is wrong: " + String.valueOf(e.getMessage()).replaceAll("\\s+", " "),
              "correct it; each is written --name=value, after --")
          .because(e);
    }
  }

  static int threads(LoadedProject workspace) {
    return requireNonNullElse(
        workspace.project().settings().threads(), Runtime.getRuntime().availableProcessors());
  }

  /** For verbs that show only warnings. */
  static ProgressListener warner(CommandContext host) {
    return new TextReporter(host.terminal(), false).observer(host.cancelled());
  }

  static TidemarkException usage(String what, String fix) {
    return new TidemarkException(ErrorCode.USAGE, what, null, fix);
  }

  /** Numbers keep their digits, since a value becomes text in SQL. */
  private Map<String, String> variables() {
    Map<String, String> values = new HashMap<>();
    try (JsonParser parser = JsonText.FACTORY.createParser(vars)) {
      if (!JsonText.isValid(vars) || parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("not an object");
      }
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        if (!parser.nextToken().isScalarValue()) {
          throw new IOException("nested");
        }
        values.put(name, parser.getText());
      }
      return values;
    } catch (IOException e) {
      throw usage(
              "--vars is not a JSON object of strings, numbers and booleans",
              "write it as --vars '{\"name\": \"value\"}'")
          .because(e);
    }
  }
}
