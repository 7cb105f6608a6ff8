package dev.tidemark.project;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.run.JobExecutor;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.sql.PipelineSpec;
import java.util.List;

/** A project with its SQL analysed, which is all that can be known of it without connecting. */
public final class LoadedProject {
  private final ProjectSpec spec;
  private final ProjectSettings settings;
  private final Plugins plugins;
  private final ConnectionCatalog catalog;
  private final PipelineIndex index;
  private final List<String> ignoredKeys;
  private final List<Problem> warnings;

  LoadedProject(
      ProjectSpec spec,
      ProjectSettings settings,
      Plugins plugins,
      ConnectionCatalog catalog,
      PipelineIndex index,
      List<String> ignoredKeys,
      List<Problem> warnings) {
    this.spec = spec;
    this.settings = settings;
    this.plugins = plugins;
    this.catalog = catalog;
    this.index = index;
    this.ignoredKeys = ignoredKeys;
    this.warnings = warnings;
  }

  public ProjectSpec spec() {
    return spec;
  }

  /** The flows of users' own Beam pipelines, which use this project's connections and state. */
  public ExternalFlows external() {
    return new ExternalFlows(spec, backends(), catalog, settings.threads());
  }

  /** Each pipeline comes after those that it refers to. */
  public List<PipelineSpec> pipelines() {
    return index.pipelines();
  }

  /** Finds pipelines and mirrored tables by the names that users give. */
  public PipelineIndex index() {
    return index;
  }

  public ProjectSettings settings() {
    return settings;
  }

  /** The keys that were accepted and have no effect, each with its place. */
  public List<String> ignoredKeys() {
    return ignoredKeys;
  }

  public List<Problem> warnings() {
    return warnings;
  }

  /** How many splits run at once, unless a runner's option says otherwise. */
  public int threads() {
    return requireNonNullElse(settings.threads(), Runtime.getRuntime().availableProcessors());
  }

  public Backends backends() {
    return new ProjectBackends(spec.name(), spec.state(), plugins);
  }

  /** The backends for the workers of a runner. A cluster is first sent the project's plugins. */
  public Backends backendsFor(JobExecutor executor) {
    if (executor.cluster().isEmpty() || plugins.jars().isEmpty()) {
      return backends();
    }
    // A worker must be able to open this folder before it has the plugins.
    Backends bundled = new ProjectBackends(spec.name(), spec.state(), Plugins.NONE);
    String folder =
        FileStore.child(executor.tempLocation().orElseThrow(), "tidemark/" + Plugins.FOLDER);
    return new ProjectBackends(
        spec.name(),
        spec.state(),
        plugins.shipTo(ScratchFolder.at(folder, spec.connections(), bundled).sharedIf(true)));
  }

  /** Sets a runner up with the Beam options that the user gave. */
  public RunnerAdapter.Session open(RunnerAdapter runner, List<String> beamOptions) {
    return open(runner, beamOptions, false);
  }

  /** The same, for a run that may be detached. */
  public RunnerAdapter.Session open(
      RunnerAdapter runner, List<String> beamOptions, boolean detaches) {
    int threads = requireNonNullElse(settings.threads(), runner.defaultThreads());
    try {
      return detaches
          ? runner.openDetached(beamOptions, threads)
          : runner.open(beamOptions, threads);
    } catch (IllegalArgumentException e) {
      throw TidemarkException.usage(
              "a Beam option is wrong: " + String.valueOf(e.getMessage()).replaceAll("\\s+", " "),
              "correct it; each is written --name=value, after --")
          .because(e);
    }
  }
}
