package dev.tidemark.project;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.project.mirror.MirrorExpansion;
import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.project.mirror.TableCopy;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.sql.PipelineSpec;
import dev.tidemark.state.StateSpec;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads and checks a project. It continues after an error, so that all errors are reported
 * together.
 */
public final class ProjectLoader {
  private static final String PIPELINES = "pipelines";
  private static final int MAX_REF_DEPTH = 100;
  private static final Option<String> PIPELINE =
      Option.of(
          "pipeline",
          OptionType.NAME,
          "The pipeline that it belongs to. The file's stem if absent.");
  private static final Option<ArrayList<String>> TAGS =
      Option.of("tags", OptionType.NAMES, "For `--select tag:NAME`.");

  public static final List<Option<?>> SIDECAR_OPTIONS =
      List.of(
          PIPELINE,
          TAGS,
          Option.custom("checks", "a list", "What must hold for its rows."),
          Option.ignored("materialization"),
          Option.ignored("columns"));
  private final ProjectFiles project;
  private final Plugins plugins;
  private final Extensions extensions;
  private final StateSettings stateSettings;
  private final ProblemCollector problems = new ProblemCollector();
  private final Map<String, List<String>> tags = new HashMap<>();
  private final Map<String, List<DataCheck>> checks = new HashMap<>();
  private final Set<String> ignoredKeys = new LinkedHashSet<>();

  private ProjectLoader(ProjectFiles project) {
    this.project = project;
    plugins = Plugins.in(project.directory());
    extensions = plugins.extensions();
    stateSettings = new StateSettings(extensions);
  }

  /**
   * Loads a project for one run, or throws all of its errors together.
   *
   * @param variables values for {@code var()}, which win over the project's own
   */
  public static LoadedProject load(ProjectFiles project, Map<String, String> variables) {
    return new ProjectLoader(project).load(variables, true, true);
  }

  /** The same for a project that may be used only for its connections and its state. */
  public static LoadedProject loadWithAnyPipelines(
      ProjectFiles project, Map<String, String> variables) {
    return new ProjectLoader(project).load(variables, false, true);
  }

  /** Loads a project without connecting to anything, and so without the tables of its mirrors. */
  public static LoadedProject loadOffline(ProjectFiles project, Map<String, String> variables) {
    return new ProjectLoader(project).load(variables, true, false);
  }

  private LoadedProject load(
      Map<String, String> variables, boolean needsPipelines, boolean connects) {
    RunIdentity run = RunIdentity.start(Clock.systemUTC());
    ProjectSettings settings =
        ProjectSettings.read(project, stateSettings, problems, this::noteIgnored);
    Map<String, String> vars = new LinkedHashMap<>(settings.vars());
    vars.putAll(variables);
    ConnectionCatalog catalog =
        new ConnectionCatalog(project, settings.name(), extensions, problems, this::noteIgnored);
    problems.check(catalog::load);
    Map<String, String> files = pipelineFiles();
    MirrorPipelines mirrors = new MirrorPipelines(catalog, extensions, problems, this::noteIgnored);
    if (!mirrors.read(project, files.keySet()) && files.isEmpty() && needsPipelines) {
      problems.add(
          ErrorCode.UNREADABLE_PROJECT,
          "the project has no pipeline",
          FileLine.of(PIPELINES),
          "add a .sql file there, or a mirror in " + MirrorSpec.FILE);
    }
    sidecars().forEach(file -> problems.check(() -> readSidecar(file, files.keySet())));
    Map<String, PipelineSpec> rendered =
        render(files, () -> new PipelineRenderer(catalog, vars, files.keySet(), run, problems));
    Optional<StateSpec> state =
        problems
            .attempt(() -> stateSettings.resolve(settings.state(), project.directory(), catalog))
            .flatMap(found -> found);
    MirrorExpansion expansion = MirrorExpansion.empty();
    if (connects && !mirrors.mirrors().isEmpty()) {
      problems.throwIfAny();
      Backends backends = new ProjectBackends(settings.name(), state.orElseThrow(), plugins);
      expansion = MirrorExpansion.of(mirrors.mirrors(), mirrors, backends);
    }
    List<PipelineSpec> pipelines = new ArrayList<>(inOrder(rendered));
    for (TableCopy copy : expansion.copies()) {
      PipelineRenderer renderer = new PipelineRenderer(catalog, vars, Set.of(), run, problems);
      problems.check(() -> mirrors.pipelineOf(copy, renderer, run).ifPresent(pipelines::add));
    }
    Map<EntityKey, ReadSpec> reads = catalog.resolveReads();
    expansion.heldReads().forEach(read -> reads.putIfAbsent(read.key(), read));
    FlowBuilder builder = new FlowBuilder(reads, problems);
    List<Flow> flows = builder.build(pipelines, run, extensions);
    List<Problem> warnings = new ArrayList<>();
    Stream.of(
            List.of(ProjectSettings.FILE, ConnectionCatalog.FILE, MirrorSpec.FILE),
            files.values(),
            sidecars())
        .flatMap(Collection::stream)
        .forEach(file -> project.warning(file).ifPresent(warnings::add));
    warnings.addAll(builder.warnings());
    warnings.addAll(expansion.warnings());
    ProjectSpec spec =
        new ProjectSpec(
            run,
            settings.name(),
            project.directory(),
            state.orElseThrow(),
            catalog.connections(),
            reads,
            flows);
    return new LoadedProject(
        spec,
        settings,
        plugins,
        catalog,
        new PipelineIndex(pipelines, flows, mirrors.mirrors().size(), expansion),
        List.copyOf(ignoredKeys),
        warnings);
  }

  private Map<String, PipelineSpec> render(
      Map<String, String> files, Supplier<PipelineRenderer> renderers) {
    Map<String, PipelineSpec> rendered = new LinkedHashMap<>();
    files.forEach(
        (name, file) ->
            problems.check(
                () ->
                    renderers
                        .get()
                        .render(
                            name,
                            file,
                            project.text(file),
                            tags.getOrDefault(name, List.of()),
                            checks.getOrDefault(name, List.of()))
                        .ifPresent(pipeline -> rendered.put(name, pipeline))));
    return rendered;
  }

  /** Loads no more than it takes to find the state, and ignores errors in other connections. */
  public static Backends loadState(ProjectFiles project) {
    ProjectLoader loader = new ProjectLoader(project);
    ProblemCollector problems = loader.problems;
    ProjectSettings settings =
        ProjectSettings.read(project, loader.stateSettings, problems, ignored -> {});
    problems.throwIfAny();
    ConnectionCatalog catalog =
        new ConnectionCatalog(project, settings.name(), loader.extensions, problems, ignored -> {});
    if (settings.state().has(StateSpec.CONNECTION)) {
      catalog.load();
    }
    Optional<StateSpec> state =
        loader.stateSettings.resolve(settings.state(), project.directory(), catalog);
    if (state.isEmpty()) {
      problems.throwIfAny();
    }
    return new ProjectBackends(settings.name(), state.orElseThrow(), loader.plugins);
  }

  /** Loads one connection from a {@code connections.yml} that has no error. */
  public static ConnectionSpec loadConnection(Path directory, String name, Extensions extensions) {
    ProblemCollector problems = new ProblemCollector();
    ConnectionCatalog catalog =
        new ConnectionCatalog(
            new ProjectFolder(directory), "", extensions, problems, ignored -> {});
    catalog.load();
    problems.throwIfAny();
    return catalog.connection(name, FileLine.of(ConnectionCatalog.FILE)).orElseThrow();
  }

  private void noteIgnored(ConfigNode.Entry entry) {
    ignoredKeys.add(entry.key() + " (" + entry.place() + ")");
  }

  private Map<String, String> pipelineFiles() {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String file : project.list(PIPELINES, "sql")) {
      String earlier = byName.putIfAbsent(stem(file), file);
      if (earlier != null) {
        problems.add(
            ErrorCode.CONFLICT,
            "the pipeline " + Problem.quote(stem(file)) + " is also in " + earlier,
            FileLine.of(file),
            "rename one of the files");
      }
    }
    return new LinkedHashMap<>(byName);
  }

  private void readSidecar(String file, Set<String> pipelines) {
    ConfigNode.Mapping written = project.yaml(file);
    Optional<List<DataCheck>> own =
        written.get("checks").flatMap(list -> problems.attempt(() -> DataCheckParser.parse(list)));
    Options sidecar = Options.read(written, SIDECAR_OPTIONS, this::noteIgnored);
    String name = sidecar.find(PIPELINE).orElse(stem(file));
    if (!pipelines.contains(name)) {
      problems.add(
          ErrorCode.UNKNOWN_NAME,
          "the project has no pipeline " + Problem.quote(name),
          sidecar.placeOf(PIPELINE),
          NameSuggestions.among(name, pipelines));
    }
    sidecar.find(TAGS).ifPresent(tags.computeIfAbsent(name, absent -> new ArrayList<>())::addAll);
    own.ifPresent(checks.computeIfAbsent(name, absent -> new ArrayList<>())::addAll);
  }

  private List<String> sidecars() {
    return project.list(PIPELINES + "/configs", "ya?ml");
  }

  private static String stem(String file) {
    return file.substring(file.lastIndexOf('/') + 1, file.lastIndexOf('.'));
  }

  /**
   * Puts each pipeline after those that it refers to, and drops any that refers to a broken one.
   */
  private List<PipelineSpec> inOrder(Map<String, PipelineSpec> pipelines) {
    Map<String, Integer> depths = new LinkedHashMap<>();
    pipelines.keySet().forEach(name -> depthOf(name, pipelines, new ArrayList<>(), depths));
    return depths.entrySet().stream()
        .filter(entry -> entry.getValue() > 0)
        .map(entry -> requireNonNull(pipelines.get(entry.getKey())))
        .toList();
  }

  /** The length of the longest chain of pipelines that ends in this one, or 0 if it is broken. */
  private int depthOf(
      String name, Map<String, PipelineSpec> all, List<String> path, Map<String, Integer> depths) {
    PipelineSpec pipeline = all.get(name);
    if (pipeline == null || depths.containsKey(name)) {
      return depths.getOrDefault(name, 0);
    }
    if (path.contains(name)) {
      problems.add(
          ErrorCode.CONFLICT,
          "ref() goes round in a loop: "
              + String.join(" -> ", path.subList(path.indexOf(name), path.size()))
              + " -> "
              + name,
          FileLine.of(pipeline.file()),
          "remove one of these calls");
      return 0;
    }
    int depth = MAX_REF_DEPTH + 1;
    if (path.size() < MAX_REF_DEPTH) {
      path.add(name);
      List<Integer> below =
          pipeline.refs().stream().map(ref -> depthOf(ref, all, path, depths)).toList();
      path.remove(path.size() - 1);
      depth = below.contains(0) ? 0 : 1 + below.stream().reduce(0, Math::max);
    }
    if (depth > MAX_REF_DEPTH) {
      problems.add(
          ErrorCode.UNREADABLE_PROJECT,
          "a chain of ref() calls is past the limit of 100 pipelines",
          FileLine.of(pipeline.file()),
          "join some of them, or write one to a table and read that");
      depth = 0;
    }
    depths.put(name, depth);
    return depth;
  }
}
