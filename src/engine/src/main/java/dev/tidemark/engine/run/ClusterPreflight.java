package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.state.StateSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What remote workers need in order to do a flow's work. */
record ClusterPreflight(ClusterInfo cluster, StateSpec state, Backends backends) {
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
    problems.check(() -> backends.stateStoreFactory().checkOnCluster(state, this::isOnlyHere));
    Stream.concat(connections(flows), scratch.stream())
        .distinct()
        .forEach(connection -> check(connection, problems));
    flows.stream()
        .flatMap(flow -> flow.inputs().stream())
        .map(input -> input.read())
        .forEach(
            read ->
                problems.check(
                    () -> backends.connector(read.connection()).checkReadOnCluster(read)));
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

    Stream<ConnectionSpec> used =
        flows.stream()
            .flatMap(
                flow ->
                    Stream.concat(
                        flow.inputs().stream().map(input -> input.read().connection()),
                        flow.outputs().stream().map(output -> output.write().connection())));
    return Stream.concat(Stream.ofNullable(state.connection()), used);
  }

  private void check(ConnectionSpec connection, ProblemCollector problems) {
    BiConsumer<String, String> refuse =
        (why, fix) ->
            problems.add(
                ErrorCode.OUT_OF_REACH,
                "remote workers cannot use connection "
                    + Problem.quote(connection.name())
                    + ": "
                    + why,
                connection.options().place(),
                fix);
    DataLocation location = backends.connector(connection).locate(connection);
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
              if (secret.origin() == Secret.Origin.FILE) {
                checkFile(
                    "password_file",
                    Path.of(connection.options().get(ConnectionSpec.PASSWORD_FILE)),
                    refuse);
              } else if (cluster.sharing() == ClusterInfo.Sharing.NOTHING) {
                refuseWithoutImage(key, refuse);
              } else if (secret.origin() == Secret.Origin.PROJECT) {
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

  private Stream<Path> folders(Stream<ConnectionSpec> connections) {
    return connections
        .flatMap(
            connection ->
                backends.connector(connection).locate(connection)
                        instanceof DataLocation.Folder folder
                    ? Stream.of(folder.root())
                    : Stream.empty())
        .distinct();
  }
}
