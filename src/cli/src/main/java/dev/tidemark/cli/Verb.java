package dev.tidemark.cli;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.project.ProjectFolder;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.spi.CommandScope;
import dev.tidemark.spi.batch.JsonText;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.progress.WaitNotices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine.Option;

/** What every verb takes. */
abstract class Verb {
  static final String NAMES =
      "Pipelines, mirrors or mirrored tables. All of them if none is named.";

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

  /** The errors of the chosen tables that a mirror could not plan. They do not stop the others. */
  private final Set<Problem> mirrorErrors = new LinkedHashSet<>();

  /** Does the work, and returns the exit code. */
  abstract int run(CommandContext context);

  /** Takes what follows {@code --}. */
  void accept(List<String> beamArguments) {
    if (!beamArguments.isEmpty()) {
      throw usage("only 'run' and 'verify' take Beam options after --", "remove them");
    }
  }

  final int start(CommandContext context, List<String> beamArguments) {
    Logger.getLogger("").setLevel(debug ? Level.INFO : Level.OFF);
    accept(beamArguments);
    CommandScope scope = CommandScope.open();
    try (scope) {
      context.terminal().warnings().showEach(debug);
      int exitCode = WaitNotices.sendTo(context.terminal()::report, () -> run(context));
      return exitCode == 0 ? ErrorCode.exitCodeOf(mirrorErrors) : exitCode;
    } finally {
      mirrorErrors.forEach(context.terminal()::report);
    }
  }

  final LoadedProject loadProject(CommandContext context) {
    Map<String, String> variables = variables();
    return adopt(context, ProjectLoader.load(new ProjectFolder(project), variables));
  }

  /** A project that only Beam pipelines use has no pipelines of its own. */
  final LoadedProject loadWithAnyPipelines(CommandContext context) {
    return adopt(
        context, ProjectLoader.loadWithAnyPipelines(new ProjectFolder(project), variables()));
  }

  /** Tells the terminal which warnings the project hides, and which tables they can be about. */
  static LoadedProject adopt(CommandContext context, LoadedProject loaded) {
    context.terminal().warnings().silence(loaded.settings().silenced());
    for (Flow flow : loaded.spec().flows()) {
      context.terminal().warnings().expect(flow.keys(), flow.writes().keySet());
    }
    return loaded;
  }

  /**
   * Finds what some names stand for. The verb fails at its end if a mirror could not plan one of
   * them.
   */
  final PipelineIndex.Selection select(LoadedProject loaded, List<String> names) {
    PipelineIndex.Selection selection = loaded.index().select(names);
    selection.failures().forEach(failure -> mirrorErrors.add(failure.problem()));
    List<Flow> usable = new ArrayList<>();
    for (Flow flow : selection.flows()) {
      loaded.index().obstacleOf(flow).ifPresentOrElse(mirrorErrors::add, () -> usable.add(flow));
    }
    return new PipelineIndex.Selection(selection.pipelines(), usable, selection.failures());
  }

  /** Finds the state without reading the pipelines, and so without the sources' variables. */
  final Backends stateOnly(CommandContext context) {
    return context.backends().apply(ProjectLoader.loadState(new ProjectFolder(project)));
  }

  static Backends backends(CommandContext context, LoadedProject loaded) {
    return context.backends().apply(loaded.backends());
  }

  /** For verbs that show only warnings. */
  static ProgressListener warningPrinter(CommandContext context) {
    return new TextReporter(context.terminal(), context.cancelled(), false);
  }

  static TidemarkException usage(String what, String fix) {
    return TidemarkException.usage(what, fix);
  }

  /** Numbers keep their digits, since a value becomes text in SQL. */
  final Map<String, String> variables() {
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
