package dev.tidemark.api;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.run.RunOptions;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.ProjectFiles;
import dev.tidemark.project.ProjectFolder;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.project.unattended.RunSeries;
import dev.tidemark.spi.CommandScope;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.WaitNotices;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.annotations.Internal;

/**
 * A Tidemark project, which a Java program can run as the command line does.
 *
 * <pre>{@code
 * Tidemark shop = Tidemark.open(Path.of("shop"));
 * RunResult result = shop.run(RunRequest.all());
 * long inserted = result.sink("mart.orders").inserted();
 * }</pre>
 *
 * <p>An instance holds no connection and is thread-safe. Each run reads the project again, and
 * shares its state and its history with the command line.
 */
public final class Tidemark {
  private final ProjectFiles project;
  private final RunnerAdapter runner;
  private final UnaryOperator<Backends> backends;
  private final Supplier<RunSeries> series;

  private Tidemark(
      ProjectFiles project,
      RunnerAdapter runner,
      UnaryOperator<Backends> backends,
      Supplier<RunSeries> series) {
    this.series = series;
    this.project = project;
    this.runner = runner;
    this.backends = backends;
  }

  private Tidemark(ProjectFiles project) {
    this(project, new DirectRunnerAdapter(false), UnaryOperator.identity(), RunSeries::ofOne);
  }

  /**
   * The project in a folder.
   *
   * @throws TidemarkException if the folder has no {@code connections.yml}
   */
  public static Tidemark open(Path directory) {
    return new Tidemark(new ProjectFolder(directory));
  }

  /**
   * Starts a project that is given in code. Its name scopes its state, as in {@code project.yml}.
   */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** For Tidemark's own command line, which brings its runner. This method is not public API. */
  @Internal
  public Tidemark on(
      RunnerAdapter otherRunner, UnaryOperator<Backends> wrapBackends, RunSeries runs) {
    return new Tidemark(project, otherRunner, wrapBackends, () -> runs);
  }

  /** For {@code dev.tidemark.beam}. This method is not public API. */
  @Internal
  public ExternalFlows externalFlows() {
    return ProjectLoader.loadWithAnyPipelines(project, Map.of()).external();
  }

  /**
   * Loads what has changed, and returns when that has ended. A flow that fails is part of the
   * result.
   *
   * @throws TidemarkException if the project or the request has an error, so that nothing was
   *     loaded
   */
  public RunResult run(RunRequest request) {
    return run(request, new RunListener() {});
  }

  /** The same, with a listener that hears of the run's progress and can stop it. */
  public RunResult run(RunRequest request, RunListener listener) {
    RunOptions options = request.options();
    CommandScope scope = CommandScope.open();
    try (scope) {
      LoadedProject loaded =
          WaitNotices.sendTo(
              listener::warn, () -> ProjectLoader.load(project, request.variables()));
      return new RunLoop(loaded, request, options, listener, series.get()).run(runner, backends);
    }
  }

  /**
   * Collects the connections, the state and the pipelines of a project. Settings have the keys and
   * the values that they have in YAML, and <code>${NAME}</code> stands for an environment variable.
   *
   * <pre>{@code
   * Tidemark shop = Tidemark.builder("shop")
   *     .connection("app", Map.of("connector", "sqlite", "path", "app.db"))
   *     .connection("lake", Map.of("connector", "localfiles", "root", "lake"))
   *     .pipeline("orders", "INSERT INTO {{ sink('lake', 'orders', strategy: 'replace') }}"
   *         + " SELECT * FROM {{ source('app', 'orders') }}")
   *     .build();
   * }</pre>
   */
  public static final class Builder {
    private final Map<String, Object> settings = new LinkedHashMap<>();
    private final Map<String, ConfigNode> connections = new LinkedHashMap<>();
    private final Map<String, String> pipelines = new LinkedHashMap<>();
    private Path directory = Path.of("");

    private Builder(String name) {
      settings.put("name", name);
    }

    /** The folder for relative paths, local state and {@code plugins}. The current one if unset. */
    public Builder directory(Path folder) {
      directory = folder;
      return this;
    }

    /** Adds or replaces a connection, with the settings of an entry of {@code connections.yml}. */
    public Builder connection(String name, Map<String, ?> connection) {
      connections.put(name, ConfigNode.of(connection, FileLine.of("connection " + name)));
      return this;
    }

    /**
     * Where state is kept, as under {@code state:} in {@code project.yml}. It is local if unset.
     */
    public Builder state(Map<String, ?> state) {
      settings.put("state", state);
      return this;
    }

    /** Adds or replaces a pipeline, with the text of a file under {@code pipelines}. */
    public Builder pipeline(String name, String sql) {
      if (name.isEmpty() || name.contains("/")) {
        throw new IllegalArgumentException("a pipeline needs a name with no slash in it");
      }
      pipelines.put("pipelines/" + name + ".sql", sql);
      return this;
    }

    /** The project. Its settings are checked when it is run. */
    public Tidemark build() {
      List<ConfigNode.Entry> entries = new ArrayList<>();
      connections.forEach(
          (name, node) -> entries.add(new ConfigNode.Entry(name, node, node.place())));
      FileLine place = FileLine.of("Tidemark.builder");
      return new Tidemark(
          new ProjectInCode(
              directory.toAbsolutePath().normalize(),
              ConfigNode.of(settings, place).asMapping("settings"),
              new ConfigNode.Mapping(entries, place),
              new TreeMap<>(pipelines)));
    }
  }
}
