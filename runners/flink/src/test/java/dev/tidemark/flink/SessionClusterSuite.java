package dev.tidemark.flink;

import dev.tidemark.testing.FlinkCommands;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A project, and a Flink session cluster whose parts are processes of their own. */
abstract class SessionClusterSuite extends ProjectFixture {
  @TempDir Path clusterFolder;
  FlinkCommands flink;
  private final List<Process> started = new ArrayList<>();

  /** Returns the JobManager. */
  Process startCluster(String classpath, int taskManagers) throws IOException {
    flink = new FlinkCommands(clusterFolder, classpath, Ports.free());
    flink.writeSettings();
    Process jobManager = start(flink.jobManager(), "jobmanager.log");
    for (int i = 0; i < taskManagers; i++) {
      start(flink.taskManager(), "taskmanager-" + i + ".log");
    }
    flink.awaitSlots(taskManagers, jobManager);
    return jobManager;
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
}
