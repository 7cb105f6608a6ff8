package dev.tidemark.core.project;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.ProjectFileReader;
import dev.tidemark.core.config.YamlReader;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.problem.TidemarkException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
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
import java.util.stream.Stream;

/** Reads a project's files. It goes on past errors, and leaves out the parts that have them. */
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
          Option.byHand("checks", "a list", "What must hold for its rows."),
          Option.inert("materialization"),
          Option.inert("columns"));

  private final Path directory;
  private final ProblemCollector problems;
  private final Map<String, List<String>> tags = new HashMap<>();
  private final Map<String, List<DataCheck>> checks = new HashMap<>();
  private final Set<String> inertKeys = new LinkedHashSet<>();

  private ProjectLoader(Path directory, ProblemCollector problems) {
    this.directory = directory;
    this.problems = problems;
  }

  /**
   * Loads a project, which is whole only if nothing was added to {@code problems}.
   *
   * @param overrides values for {@code var()} that win over the project's
   */
  public static Project load(
      Path directory,
      List<ConnectorFactory> connectors,
      Map<String, String> overrides,
      RunIdentity run,
      ProblemCollector problems) {
    requireProject(directory);
    return new ProjectLoader(directory.toAbsolutePath().normalize(), problems)
        .load(connectors, overrides, run);
  }

  private Project load(
      List<ConnectorFactory> connectors, Map<String, String> overrides, RunIdentity run) {
    ProjectSettings settings = ProjectSettings.read(directory, problems, this::noteInert);
    Map<String, String> vars = new LinkedHashMap<>(settings.vars());
    vars.putAll(overrides);
    ConnectionCatalog catalog =
        new ConnectionCatalog(directory, settings.name(), connectors, problems, this::noteInert);
    problems.check(catalog::load);

    Map<String, String> files = pipelineFiles();
    sidecars().forEach(file -> problems.check(() -> readSidecar(file, files.keySet())));
    Map<String, PipelineSpec> pipelines = new LinkedHashMap<>();
    files.forEach(
        (name, file) ->
            problems.check(
                () ->
                    new PipelineRenderer(catalog, vars, files.keySet(), run, problems)
                        .render(
                            name,
                            file,
                            ProjectFileReader.read(directory, file),
                            tags.getOrDefault(name, List.of()),
                            checks.getOrDefault(name, List.of()))
                        .ifPresent(pipeline -> pipelines.put(name, pipeline))));
    return new Project(
        directory,
        settings,
        state(settings, catalog),
        catalog.connections(),
        catalog.resolveReads(),
        inOrder(pipelines),
        List.copyOf(inertKeys),
        Stream.of(List.of(ProjectSettings.FILE, ConnectionCatalog.FILE), files.values(), sidecars())
            .flatMap(Collection::stream)
            .flatMap(file -> ProjectFileReader.warning(directory, file).stream())
            .toList());
  }

  /**
   * Loads no more than it takes to find the state: the result has no pipelines. Errors in other
   * connections are passed over.
   */
  public static Project loadState(Path directory, List<ConnectorFactory> connectors) {
    requireProject(directory);
    ProblemCollector problems = new ProblemCollector();
    ProblemCollector others = new ProblemCollector();
    Path folder = directory.toAbsolutePath().normalize();
    ProjectSettings settings = ProjectSettings.read(folder, problems, inert -> {});
    problems.throwIfAny();
    ConnectionCatalog catalog =
        new ConnectionCatalog(folder, settings.name(), connectors, others, inert -> {});
    if (settings.state().has(StateSpec.CONNECTION)) {
      catalog.load();
    }
    Optional<StateSpec> state = StateSpec.of(settings.state(), folder, catalog::connection);
    if (state.isEmpty()) {
      others.throwIfAny();
    }
    return new Project(
        folder,
        settings,
        state.orElseThrow(),
        catalog.connections(),
        Map.of(),
        List.of(),
        List.of(),
        List.of());
  }

  /** Loads one connection from a {@code connections.yml} that has no error. */
  public static ConnectionSpec loadConnection(
      Path directory, String name, List<ConnectorFactory> connectors) {
    ProblemCollector problems = new ProblemCollector();
    ConnectionCatalog catalog =
        new ConnectionCatalog(directory, "", connectors, problems, inert -> {});
    catalog.load();
    problems.throwIfAny();
    return catalog.connection(name, FileLine.of(ConnectionCatalog.FILE)).orElseThrow();
  }

  private StateSpec state(ProjectSettings settings, ConnectionCatalog catalog) {
    return problems
        .attempt(() -> StateSpec.of(settings.state(), directory, catalog::connection))
        .flatMap(found -> found)
        .orElse(new StateSpec.Local(directory.toString()));
  }

  private static void requireProject(Path directory) {
    for (String file : List.of(ConnectionCatalog.FILE, ProjectSettings.FILE)) {
      // Notepad adds .txt to a name, and Explorer then hides it.
      for (String near : List.of(file + ".txt", file.replace(".yml", ".yaml"))) {
        if (Files.exists(directory.resolve(near)) && Files.notExists(directory.resolve(file))) {
          throw new TidemarkException(
              ErrorCode.UNREADABLE_PROJECT,
              "a file of this name is not read",
              FileLine.of(near),
              "rename it to " + file);
        }
      }
    }
    if (!Files.isRegularFile(directory.resolve(ConnectionCatalog.FILE))) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_PROJECT,
          "there is no " + ConnectionCatalog.FILE + " in " + directory.toAbsolutePath().normalize(),
          null,
          "name the project's folder with --project, or make one with 'tidemark init DIR'");
    }
  }

  private void noteInert(ConfigNode.Entry entry) {
    inertKeys.add(entry.key() + " (" + entry.place() + ")");
  }

  private Map<String, String> pipelineFiles() {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String file : files(PIPELINES, "sql")) {
      String earlier = byName.putIfAbsent(stem(file), file);
      if (earlier != null) {
        problems.add(
            ErrorCode.CONFLICT,
            "the pipeline " + Problem.show(stem(file)) + " is also in " + earlier,
            FileLine.of(file),
            "rename one of the files");
      }
    }
    if (byName.isEmpty()) {
      problems.add(
          ErrorCode.UNREADABLE_PROJECT,
          "the project has no pipeline",
          FileLine.of(PIPELINES),
          "add a .sql file there");
    }
    return new LinkedHashMap<>(byName);
  }

  private void readSidecar(String file, Set<String> pipelines) {
    ConfigNode.Mapping written = YamlReader.read(directory, file);
    Optional<List<DataCheck>> own =
        written.get("checks").flatMap(list -> problems.attempt(() -> DataCheck.listOf(list)));
    Options sidecar = Options.read(written, SIDECAR_OPTIONS, this::noteInert);
    String name = sidecar.find(PIPELINE).orElse(stem(file));
    if (!pipelines.contains(name)) {
      problems.add(
          ErrorCode.UNKNOWN_NAME,
          "the project has no pipeline " + Problem.show(name),
          sidecar.placeOf(PIPELINE),
          NameSuggestions.among(name, pipelines));
    }
    sidecar.find(TAGS).ifPresent(tags.computeIfAbsent(name, absent -> new ArrayList<>())::addAll);
    own.ifPresent(checks.computeIfAbsent(name, absent -> new ArrayList<>())::addAll);
  }

  private List<String> sidecars() {
    return files(PIPELINES + "/configs", "ya?ml");
  }

  private List<String> files(String folder, String extension) {
    if (!Files.isDirectory(directory.resolve(folder))) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(directory.resolve(folder), FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(Files::isRegularFile)
          .map(path -> directory.relativize(path).toString().replace(File.separatorChar, '/'))
          .filter(name -> name.matches("(?is).*\\." + extension) && !name.contains("/."))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_PROJECT,
          "cannot list the folder: " + e.getMessage(),
          FileLine.of(folder),
          "check its permissions and links");
    }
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
