package dev.tidemark.flink;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.FlinkCommands;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A project, and a Flink cluster of separate processes that have only Flink's own classes. */
abstract class SessionClusterSuite extends ProjectFixture {
  private static final Path DIST = Path.of("target/dist").toAbsolutePath();
  static final Path JAR = DIST.resolve("tidemark-flink.jar");

  @TempDir Path clusterFolder;
  FlinkCommands flink;
  private final List<Process> started = new ArrayList<>();

  void configure(String... settings) throws IOException {
    List<Path> libraries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(Path::of)
            .toList();
    String classpath = FlinkCommands.distribution(DIST.resolve("engine"), libraries);
    flink = new FlinkCommands(clusterFolder, classpath, Ports.free());
    flink.writeSettings(settings);
  }

  /** Returns the JobManager. */
  Process startCluster(int taskManagers, String... settings) throws IOException {
    configure(settings);
    Process jobManager = start(flink.jobManager(), "jobmanager.log");
    for (int i = 0; i < taskManagers; i++) {
      start(flink.taskManager(), "taskmanager-" + i + ".log");
    }
    flink.awaitSlots(taskManagers, jobManager);
    return jobManager;
  }

  /** Our own command line, for the project and with a shared folder. */
  List<String> commandLine(String words) {
    List<String> line = new ArrayList<>(List.of(words.split(" ")));
    line.addAll(
        List.of(
            "--project", folder.toString(), "--", "--tempLocation=" + folder.resolve("shared")));
    return line;
  }

  /** Runs {@code flink run} with some options of its own, and waits for it to exit. */
  Result flinkRun(String options, String words) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(flink.client(("run " + options).split(" ")));
    command.add(JAR.toString());
    command.addAll(commandLine(words));
    int exit = start(command, "client.log").waitFor();
    String output = Folders.read(clusterFolder.resolve("client.log"));
    // Flink's client logs to the same stream.
    String ours =
        output.lines().filter(line -> line.matches("(error|warning) TM.*")).collect(joining("\n"));
    return new Result(exit, exit == 0 ? output : "", ours);
  }

  Process start(List<String> command, String log) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(clusterFolder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(clusterFolder.resolve(log).toFile());
    builder.environment().putAll(flink.environment());
    started.add(builder.start());
    return started.get(started.size() - 1);
  }

  @AfterEach
  void stopCluster() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }

  /** Kills the cluster, so that its temporary files stay as they are, and lists those of DuckDB. */
  List<Path> copiesOfDuckDb() {
    stopCluster();
    return Folders.files(flink.temporaryFiles(), ".so").stream()
        .filter(file -> file.toString().contains("duckdb"))
        .toList();
  }
}
