package dev.tidemark.pipelines.run;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.connectors.text.TextOptions;
import dev.tidemark.core.config.Secret;
import dev.tidemark.core.connector.DataLocation;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ProjectSettings;
import dev.tidemark.core.project.StateSpec;
import dev.tidemark.pipelines.flow.Flow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What remote workers need in order to do a flow's work. */
record ClusterPreflight(ClusterInfo cluster, Project project) {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127\\.[\\d.]+|\\[::1]):\\d+");

  /** Reports together all that only the launcher could reach. */
  void require(List<Flow> flows, List<ConnectionSpec> scratch) {
    ProblemCollector problems = new ProblemCollector();
    String temp = cluster.tempLocation();
    if (temp == null
        || !(temp.contains("://") || (cluster.mounts() && Path.of(temp).isAbsolute()))) {
      problems.add(
          ErrorCode.OUT_OF_REACH,
          "a cluster needs a --tempLocation that all its workers reach",
          null,
          "add --tempLocation="
              + (cluster.mounts() ? "/a/shared/folder" : "gs://bucket/folder")
              + " after --");
    }
    if (project.state() instanceof StateSpec.Local) {
      problems.add(
          ErrorCode.OUT_OF_REACH,
          "the state is a file in the project, which remote workers cannot reach",
          FileLine.of(ProjectSettings.FILE),
          "set state: { backend: postgres, connection: NAME }, or backend: firestore");
    } else if (project.state() instanceof StateSpec.Firestore firestore
        && isOnlyHere(requireNonNullElse(firestore.emulator(), ""))) {
      problems.add(
          ErrorCode.OUT_OF_REACH,
          "the Firestore emulator is on this machine's loopback, which remote workers cannot reach",
          FileLine.of(ProjectSettings.FILE),
          "give an address that they reach");
    }
    Stream.concat(connections(flows), scratch.stream())
        .distinct()
        .forEach(connection -> check(connection, problems));
    flows.stream()
        .flatMap(flow -> flow.inputs().stream())
        .map(input -> input.read())
        .filter(read -> TextOptions.rejectsStayOnWorker(read.options()))
        .forEach(
            read ->
                problems.add(
                    ErrorCode.OUT_OF_REACH,
                    "the rejected rows of " + read.key() + " would be saved on a worker's own disk",
                    read.place(),
                    "set 'reject_path' to a folder of the connection"));
    if (!cluster.attached() && flows.size() != 1) {
      problems.add(
          ErrorCode.USAGE,
          "a template holds one job, but " + flows.size() + " flows are chosen",
          null,
          "name one pipeline");
    }
    problems.throwIfAny();
  }

  private Stream<ConnectionSpec> connections(List<Flow> flows) {
    Stream<ConnectionSpec> state =
        project.state() instanceof StateSpec.Server server
            ? Stream.of(server.connection())
            : Stream.empty();
    Stream<ConnectionSpec> used =
        flows.stream()
            .flatMap(
                flow ->
                    Stream.concat(
                        flow.inputs().stream().map(input -> input.read().connection()),
                        flow.outputs().stream().map(output -> output.write().connection())));
    return Stream.concat(state, used);
  }

  private void check(ConnectionSpec connection, ProblemCollector problems) {
    BiConsumer<String, String> refuse =
        (why, fix) ->
            problems.add(
                ErrorCode.OUT_OF_REACH,
                "remote workers cannot use connection "
                    + Problem.show(connection.name())
                    + ": "
                    + why,
                connection.options().place(),
                fix);
    DataLocation location = Connectors.of(connection).locate(connection);
    if (location instanceof DataLocation.Host host && isOnlyHere(host.address())) {
      refuse.accept(
          "to a worker, " + host.address() + " is the worker itself",
          "give a host name that they reach");
    } else if (location instanceof DataLocation.Bucket bucket && isOnlyHere(bucket.address())) {
      refuse.accept(
          "to a worker, " + bucket.address() + " is the worker itself",
          "give an 'endpoint' that they reach");
    } else if (location instanceof DataLocation.Embedded) {
      refuse.accept(
          "it is a database file, which only one machine may open",
          "use a server, or run these pipelines with --runner direct");
    } else if (location instanceof DataLocation.Folder && !cluster.mounts()) {
      refuse.accept(
          "they have no folder in common with this machine",
          "run these pipelines with another runner");
    } else if (location instanceof DataLocation.Folder folder && !folder.root().isAbsolute()) {
      refuse.accept(
          "its folder is inside the project",
          "set 'root' to the absolute path of a folder that is mounted on every worker");
    }
    if (location instanceof DataLocation.Host host) {
      host.driverJars().forEach(jar -> checkFile("driver_jar", jar, refuse));
    }
    if (location instanceof DataLocation.Bucket bucket && bucket.keyFile() != null) {
      checkFile("key_file", bucket.keyFile(), refuse);
    }
    connection
        .secrets()
        .forEach(
            (key, secret) -> {
              if (secret instanceof Secret.InFile) {
                checkFile(
                    "password_file",
                    Path.of(connection.options().get(ConnectionSpec.PASSWORD_FILE)),
                    refuse);
              } else if (cluster.sharing() == ClusterInfo.Sharing.NOTHING) {
                refuseWithoutImage(key, refuse);
              } else if (secret instanceof Secret.Written) {
                refuse.accept(
                    "its " + key + " is in the project, and is never put in a job",
                    "write "
                        + key
                        + ": ${NAME} and set that variable on the workers"
                        + (key.equals(ConnectionSpec.PASSWORD.name())
                            ? ", or use 'password_file'"
                            : ""));
              }
            });
  }

  private void checkFile(String key, Path file, BiConsumer<String, String> refuse) {
    if (cluster.sharing() == ClusterInfo.Sharing.NOTHING) {
      refuseWithoutImage(key, refuse);
    } else if (!file.isAbsolute()) {
      refuse.accept(
          "its '" + key + "' is inside the project",
          "give an absolute path that every worker has too");
    }
  }

  private static void refuseWithoutImage(String key, BiConsumer<String, String> refuse) {
    refuse.accept(
        "they have nowhere to find its " + key + ", which is never put in a job",
        "give them an image that has it, with --sdkContainerImage");
  }

  private boolean isOnlyHere(String address) {
    return LOOPBACK.matcher(address).matches()
        && !cluster.address().isEmpty()
        && !LOOPBACK.matcher(cluster.address()).matches();
  }

  /** The folders that a flow reads, if they exist. */
  Stream<Path> foldersRead(Flow flow) {
    return folders(flow.inputs().stream().map(input -> input.read().connection()))
        .filter(Files::exists);
  }

  Stream<Path> foldersWritten(Flow flow) {
    return folders(flow.outputs().stream().map(output -> output.write().connection()));
  }

  private static Stream<Path> folders(Stream<ConnectionSpec> connections) {
    return connections
        .flatMap(
            connection ->
                Connectors.of(connection).locate(connection) instanceof DataLocation.Folder folder
                    ? Stream.of(folder.root())
                    : Stream.empty())
        .distinct();
  }
}
