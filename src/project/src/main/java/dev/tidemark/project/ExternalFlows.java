package dev.tidemark.project;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.query.ExternalQuery;
import dev.tidemark.engine.run.ExternalLoad;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.StateJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the flows of users' own Beam pipelines from the settings that they give in code. Each
 * commit stores those settings in state, so that the command line can edit its watermark too.
 */
public final class ExternalFlows {
  /** A source, and the settings that the program gave for it. */
  public record Source(FlowInput input, ConfigNode.Mapping given) {}

  /** A sink, the settings that the program gave for it, and the columns of its rows. */
  public record Target(WriteSpec write, ConfigNode.Mapping given, Schema columns) {}

  /** The stored note. Each map has the given settings by {@code connection.entity}. */
  record StoredSettings(Map<String, Object> reads, Map<String, Object> writes) {}

  private final ProjectSpec project;
  private final Backends backends;
  private final ConnectionCatalog catalog;
  private final @Nullable Integer threads;

  ExternalFlows(
      ProjectSpec project,
      Backends backends,
      ConnectionCatalog catalog,
      @Nullable Integer threads) {
    this.project = project;
    this.backends = backends;
    this.catalog = catalog;
    this.threads = threads;
  }

  /** Whether the other instance keeps its state and its ledgers in the same places. */
  public boolean isOfSameProject(ExternalFlows other) {
    return project.name().equals(other.project.name())
        && project.directory().equals(other.project.directory());
  }

  public Source source(EntityKey key, ConfigNode.Mapping given) {
    requireNoOwner(key, "reads", output -> output.reads(key), given.place());
    ReadSpec read = catalog.readInCode(key, given);
    if (read.sync().mayFollowLog()) {
      throw new TidemarkException(
          Problem.notSupported(
              "'mode: " + read.sync().options().get(SyncOptions.MODE) + "' in a Beam pipeline",
              read.sync().options().placeOf(SyncOptions.MODE),
              "read "
                  + key
                  + " by a cursor, or load its change log with a pipeline of the project"));
    }
    FlowInput input = new FlowInput(read, null);
    if (input.cursor().isEmpty()) {
      read.sync().requireNoCursorSettings();
    }
    return new Source(input, given);
  }

  public Target target(EntityKey key, ConfigNode.Mapping given, Schema columns) {
    requireNoOwner(key, "writes", output -> output.write().key().equals(key), given.place());
    return new Target(catalog.writeInCode(key, given), given, columns);
  }

  private void requireNoOwner(
      EntityKey key, String verb, Predicate<FlowOutput> owns, FileLine place) {
    Optional<FlowOutput> owner =
        project.flows().stream().flatMap(flow -> flow.outputs().stream()).filter(owns).findFirst();
    if (owner.isPresent()) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "the project's pipeline "
              + Problem.quote(owner.get().pipeline())
              + " also "
              + verb
              + " "
              + key
              + ", and an entity has only one owner",
          place,
          "remove that pipeline, or give the Beam pipeline a project with another name");
    }
  }

  /** Makes a read that moves no watermark. {@code columns} is null until they are known. */
  public ExternalLoad withoutCommit(Source source, @Nullable Schema columns) {
    Flow flow = flow(List.of(source), List.of());
    return ExternalLoad.of(flow, backends, environment(flow), columns, null);
  }

  /** Makes a commit of some sinks, and of at most one source, which has the given columns. */
  public ExternalLoad commit(List<Source> sources, @Nullable Schema columns, List<Target> targets) {
    Flow flow = flow(sources, targets);
    flow.checkWriteStrategies();
    StoredSettings settings = new StoredSettings(new LinkedHashMap<>(), new LinkedHashMap<>());
    sources.forEach(
        s -> settings.reads().put(s.input().stateKey(), SettingsJoiner.plain(s.given())));
    targets.forEach(
        t -> settings.writes().put(t.write().key().toString(), SettingsJoiner.plain(t.given())));
    return ExternalLoad.of(flow, backends, environment(flow), columns, StateJson.write(settings));
  }

  private Flow flow(List<Source> sources, List<Target> targets) {
    List<EntityKey> read = sources.stream().map(source -> source.input().key()).toList();
    List<FlowOutput> outputs = new ArrayList<>();
    for (Target target : targets) {
      WriteSpec write = target.write();
      List<WriteSpec> alike =
          targets.stream()
              .map(Target::write)
              .filter(
                  other -> other.connection().connector().equals(write.connection().connector()))
              .toList();
      outputs.add(
          new FlowOutput(
              ExternalQuery.of(write.key(), read, target.columns()),
              backends.connector(write.connection()).coordinate(write, alike)));
    }
    outputs.sort(
        Comparator.comparing((FlowOutput output) -> !output.has(Capability.CONSTRAINTS))
            .thenComparing(FlowOutput::key));
    return new Flow(sources.stream().map(Source::input).toList(), outputs);
  }

  /** Nothing tells how many workers the user's runner has, so the connections set the limit. */
  private WorkerEnvironment environment(Flow flow) {
    List<ConnectionSpec> connections =
        Stream.concat(
                flow.inputs().stream().map(input -> input.read().connection()),
                flow.outputs().stream().map(output -> output.write().connection()))
            .toList();
    int workers =
        threads != null
            ? threads
            : connections.get(0).options().get(ConnectionSpec.MAX_CONCURRENCY);
    ScratchFolder unused = new ScratchFolder(project.directory().resolve(".tidemark").toString());
    return new WorkerEnvironment(workers, false, unused, localFolders(connections));
  }

  /** A worker that cannot see these would work on files of its own, which nobody else reads. */
  private List<String> localFolders(List<ConnectionSpec> connections) {
    Set<Path> folders = new LinkedHashSet<>();
    if (project.state().backend().equals(StateSettings.DEFAULT_BACKEND)) {
      folders.add(project.directory().resolve(".tidemark"));
    }
    for (ConnectionSpec connection : connections) {
      if (backends.connector(connection).locate(connection) instanceof DataLocation.Folder folder) {
        folders.add(project.directory().resolve(folder.root()));
      }
    }
    return folders.stream().filter(Files::exists).map(Path::toString).toList();
  }

  /** Returns the project with the flows that Beam pipelines have described in its state. */
  public ProjectSpec withStoredFlows() {
    List<Flow> flows = new ArrayList<>(project.flows());
    for (String note : backends.readNotes(ExternalLoad.SETTINGS_KEY).values()) {
      storedFlow(StateJson.read(note, StoredSettings.class, "the settings of a Beam pipeline"))
          .filter(flow -> flows.stream().noneMatch(known -> sharesSink(known, flow)))
          .ifPresent(flows::add);
    }
    return new ProjectSpec(
        project.run(),
        project.name(),
        project.directory(),
        project.state(),
        project.connections(),
        project.reads(),
        flows);
  }

  private static boolean sharesSink(Flow one, Flow other) {
    return !Collections.disjoint(one.writes().keySet(), other.writes().keySet());
  }

  /** Empty if the settings no longer suit the project, as when a connection has been removed. */
  private Optional<Flow> storedFlow(StoredSettings stored) {
    List<Source> sources = new ArrayList<>();
    List<Target> targets = new ArrayList<>();
    try {
      stored.reads().forEach((key, given) -> sources.add(source(keyOf(key), mapping(given))));
      stored
          .writes()
          .forEach((key, given) -> targets.add(target(keyOf(key), mapping(given), Schema.of())));
    } catch (TidemarkException e) {
      System.getLogger(ExternalFlows.class.getName())
          .log(System.Logger.Level.INFO, "the settings of a Beam pipeline are out of date", e);
      return Optional.empty();
    }
    return Optional.of(flow(sources, targets));
  }

  private static EntityKey keyOf(String text) {
    int dot = text.indexOf('.');
    return new EntityKey(text.substring(0, dot), text.substring(dot + 1));
  }

  private static ConfigNode.Mapping mapping(Object settings) {
    return ConfigNode.of(settings, FileLine.of("TidemarkIO")).asMapping("settings");
  }
}
