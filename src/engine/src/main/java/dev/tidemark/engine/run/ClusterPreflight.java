package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.state.StateSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks, before a job is submitted, that remote workers can use everything a flow needs. */
record ClusterPreflight(ClusterInfo cluster, StateSpec state, Backends backends) {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127\\.[\\d.]+|\\[::1]):\\d+");

  /** Throws one error that lists everything that only the launcher could use. */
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
    problems.check(() -> backends.stateStoreFactory().checkOnCluster(state, this::isLauncherOnly));
    Set<ConnectionSpec> used = new LinkedHashSet<>();
    Optional.ofNullable(state.connection()).ifPresent(used::add);
    for (Flow flow : flows) {
      flow.inputs().forEach(input -> used.add(input.read().connection()));
      flow.outputs().forEach(output -> used.add(output.write().connection()));
    }
    used.addAll(scratch);
    used.addAll(used.stream().flatMap(connection -> connection.storage().stream()).toList());
    used.forEach(connection -> check(connection, problems));
    flows.stream()
        .flatMap(flow -> flow.inputs().stream())
        .map(FlowInput::read)
        .forEach(
            r -> problems.check(() -> backends.connector(r.connection()).checkReadOnCluster(r)));
    problems.throwIfAny();
  }

  private void check(ConnectionSpec connection, ProblemCollector problems) {
    String prefix = "remote workers cannot use connection " + Problem.quote(connection.name());
    FileLine place = connection.options().place();
    BiConsumer<String, String> refuse =
        (why, fix) -> problems.add(ErrorCode.OUT_OF_REACH, prefix + ": " + why, place, fix);
    DataLocation location = backends.connector(connection).locate(connection);
    if (location instanceof DataLocation.Host host && isLauncherOnly(host.address())) {
      refuse.accept(
          "to a worker, " + host.address() + " is the worker itself",
          "give a host name that they reach");
    } else if (location instanceof DataLocation.Bucket bucket && isLauncherOnly(bucket.address())) {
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
    connection.secrets().forEach((key, secret) -> checkSecret(connection, key, secret, refuse));
  }

  private void checkSecret(
      ConnectionSpec connection, String key, Secret secret, BiConsumer<String, String> refuse) {
    if (secret.origin() == Secret.Origin.FILE) {
      Path file = Path.of(connection.options().get(ConnectionSpec.PASSWORD_FILE));
      checkFile("password_file", file, refuse);
    } else if (cluster.sharing() == ClusterInfo.Sharing.NOTHING) {
      refuseWithoutImage(key, refuse);
    } else if (secret.origin() == Secret.Origin.PROJECT) {
      String orFile = key.equals(ConnectionSpec.PASSWORD.name()) ? ", or use 'password_file'" : "";
      refuse.accept(
          "its " + key + " is in the project, and is never put in a job",
          "write " + key + ": ${NAME} and set that variable on the workers" + orFile);
    }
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

  private boolean isLauncherOnly(String address) {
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
        .map(connection -> backends.connector(connection).locate(connection))
        .flatMap(at -> at instanceof DataLocation.Folder f ? Stream.of(f.root()) : Stream.empty())
        .distinct();
  }
}
