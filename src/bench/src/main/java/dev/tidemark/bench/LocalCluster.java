package dev.tidemark.bench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A master and two workers, each a process of its own on loopback. */
abstract class LocalCluster implements AutoCloseable {
  static final String JAVA = System.getProperty("java.home") + "/bin/java";

  final Rig rig;
  private final List<Process> started = new ArrayList<>();
  private final Map<String, Process> workers = new TreeMap<>();

  LocalCluster(Rig rig) {
    this.rig = rig;
  }

  abstract void start() throws IOException;

  abstract void startWorker(String name) throws IOException;

  /** Starts another worker, as a supervisor would after one was killed. */
  final void makeUpForLoss() throws IOException {
    startWorker("worker" + (workers.size() + 1));
  }

  /** Whether the master has a job or a driver that has not ended. */
  abstract boolean isBusy();

  /** What the cluster shows of the job or driver that ended last, if that one failed. */
  abstract String lastFailure();

  /** The cluster's own client, up to and including our jar. A detached client does not wait. */
  abstract List<String> client(boolean detaches);

  /** The command that gives our jar these arguments, the project and a shared folder. */
  final ProcessBuilder submit(boolean detaches, String... arguments) {
    Path project = rig.project();
    List<String> common =
        List.of(
            "--project", project.toString(), "--", "--tempLocation=" + project.resolve("shared"));
    return command(
        Stream.of(client(detaches), List.of(arguments), common).flatMap(List::stream).toList());
  }

  /**
   * Moves the project's state to the connection {@code dst}, and makes it fit for remote workers.
   */
  final void shareProject() {
    Path connections = rig.project().resolve("connections.yml");
    Folders.write(
        rig.project().resolve("project.yml"), "state: {backend: postgres, connection: dst}");
    Folders.write(
        connections,
        Folders.read(connections)
            .replace(PostgresServer.PASSWORD, "${PGPASSWORD}")
            .replace("root: lake", "root: " + rig.project().resolve("lake")));
  }

  final JsonNode lastRun() throws IOException, InterruptedException {
    return new ObjectMapper().readTree(rig.time(rig.tidemark("runs", "--json")).output()).path(0);
  }

  /** Reads JSON from the master's web port. */
  static JsonNode ask(URI address) {
    try (InputStream answer = address.toURL().openStream()) {
      return new ObjectMapper().readTree(answer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String jar(String runner) {
    return Path.of("target/direct/runners", runner, "tidemark-" + runner + ".jar")
        .toAbsolutePath()
        .toString();
  }

  /** Adds what the cluster's processes need in their environment. */
  ProcessBuilder command(List<String> words) {
    return rig.command(words.toArray(String[]::new));
  }

  final Process spawn(String name, List<String> words) throws IOException {
    Path home = Files.createDirectories(homeOf(name));
    Process process =
        command(words)
            .directory(home.toFile())
            .redirectOutput(home.resolve("log").toFile())
            .start();
    started.add(process);
    if (name.startsWith("worker")) {
      workers.put(name, process);
    }
    return process;
  }

  final Path homeOf(String name) {
    return rig.project().resolve("cluster").resolve(name);
  }

  /** The workers that have been started, the killed ones included. */
  final List<String> workerNames() {
    return List.copyOf(workers.keySet());
  }

  final String logOf(String name) {
    return Folders.read(homeOf(name).resolve("log"));
  }

  final void killWorker(String name) {
    kill(requireNonNull(workers.get(name)));
  }

  /** Kills a worker, removes its copies of our jar, and starts another worker. */
  final void killAnyWorker(Random random) throws IOException {
    List<String> alive =
        workers.keySet().stream()
            .filter(name -> requireNonNull(workers.get(name)).isAlive())
            .toList();
    String victim = alive.get(random.nextInt(alive.size()));
    killWorker(victim);
    Folders.delete(homeOf(victim).resolve("files"));
    makeUpForLoss();
  }

  /** Kills the worker that a process belongs to, with all that it started. */
  final void killWorkerOf(long pid) {
    kill(
        workers.values().stream()
            .filter(
                worker ->
                    worker.pid() == pid
                        || worker.descendants().anyMatch(child -> child.pid() == pid))
            .findFirst()
            .orElseThrow());
  }

  private static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  @Override
  public final void close() {
    started.forEach(LocalCluster::kill);
  }
}
