package dev.tidemark.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.testing.FlinkCommands;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.StreamSupport;

/** A session cluster from the Maven jars. Only the submitted jar holds Beam and Tidemark. */
final class FlinkCluster extends LocalCluster {
  private final FlinkCommands flink;

  private final String[] settings;

  /** {@code settings} are further lines for the cluster's {@code config.yaml}. */
  FlinkCluster(Rig rig, String... settings) {
    super(rig);
    this.settings = settings;
    flink = new FlinkCommands(rig.project().resolve("cluster"), classpath(), Ports.free());
  }

  @Override
  void start() throws IOException {
    flink.writeSettings(settings);
    Process master = spawn("master", flink.jobManager());
    startWorker("worker1");
    startWorker("worker2");
    flink.awaitSlots(2, master);
  }

  @Override
  void startWorker(String name) throws IOException {
    spawn(name, flink.taskManager(homeOf(name).resolve("files")));
  }

  @Override
  List<String> client(boolean detaches) {
    return detaches
        ? flink.client("run", "-d", "-p", "2", jar("flink"))
        : flink.client("run", "-p", "2", jar("flink"));
  }

  @Override
  boolean isBusy() {
    return ask(flink.rest("/overview")).path("jobs-running").asInt() > 0;
  }

  @Override
  String lastFailure() {
    JsonNode last =
        StreamSupport.stream(ask(flink.rest("/jobs/overview")).path("jobs").spliterator(), false)
            .max(Comparator.comparing(job -> job.path("end-time").asLong()))
            .orElseThrow();
    return last.path("state").asText().equals("FAILED")
        ? flink.get("/jobs/" + last.path("jid").asText() + "/exceptions")
        : "";
  }

  @Override
  ProcessBuilder command(List<String> words) {
    ProcessBuilder command = super.command(words);
    command.environment().putAll(flink.environment());
    return command;
  }

  private static String classpath() {
    Path installed = Path.of("target/direct").toAbsolutePath();
    return FlinkCommands.distribution(
        installed.resolve("runners/flink/engine"), Folders.files(installed.resolve("lib"), ".jar"));
  }
}
