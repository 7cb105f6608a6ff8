package dev.tidemark.bench;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.SparkLakeEngine;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A standalone cluster from the Spark that {@code SPARK_HOME} names. */
final class SparkCluster extends LocalCluster {
  private static final String QUICK = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";

  /** More than the other workers have, so that they never get a driver. */
  private static final String DRIVER_CORES = "2";

  private final String home = requireNonNullElse(System.getenv("SPARK_HOME"), "");
  private final int port = Ports.free();
  private final int webPort = Ports.free();

  SparkCluster(Rig rig) {
    super(rig);
    Rig.require(
        Files.exists(Path.of(home, "bin/spark-submit")),
        "set SPARK_HOME to a Spark 3.5 for Scala 2.12");
  }

  @Override
  void start() throws IOException {
    List<String> master = daemon("master.Master", webPort, "--port", Integer.toString(port));
    Ports.await(port, spawn("master", master));
    startWorker("worker1");
    startWorker("worker2");
    // This worker has too little memory for an executor, so it runs only drivers. It is never
    // killed.
    spawn("drivers", worker("drivers", DRIVER_CORES, "900m"));
  }

  @Override
  void startWorker(String name) throws IOException {
    spawn(name, worker(name, "1", "1g"));
  }

  private List<String> worker(String name, String cores, String memory) {
    String files = homeOf(name).resolve("files").toString();
    return daemon(
        "worker.Worker", 0, "--cores", cores, "--memory", memory, "--work-dir", files, master());
  }

  private JsonNode status() {
    return ask(URI.create("http://127.0.0.1:" + webPort + "/json/"));
  }

  @Override
  boolean isBusy() {
    return !status().path("activedrivers").isEmpty();
  }

  @Override
  String lastFailure() {
    JsonNode drivers = status().path("completeddrivers");
    JsonNode last = drivers.path(drivers.size() - 1);
    return last.path("state").asText().equals("FAILED")
        ? Folders.read(homeOf("drivers").resolve("files/" + last.path("id").asText() + "/stderr"))
        : "";
  }

  private String master() {
    return "spark://127.0.0.1:" + port;
  }

  private List<String> daemon(String name, int web, String... arguments) {
    return Stream.concat(
            Stream.of(
                home + "/bin/spark-class",
                "org.apache.spark.deploy." + name,
                "--host",
                "127.0.0.1",
                "--webui-port",
                Integer.toString(web)),
            Stream.of(arguments))
        .toList();
  }

  @Override
  List<String> client(boolean detaches) {
    return List.of(
        home + "/bin/spark-submit",
        "--master",
        master(),
        "--deploy-mode",
        detaches ? "cluster" : "client",
        "--class",
        "dev.tidemark.spark.Main",
        "--driver-cores",
        DRIVER_CORES,
        "--driver-memory",
        "900m",
        "--driver-java-options",
        QUICK + " " + String.join(" ", SparkLakeEngine.OPENED_PACKAGES),
        "--total-executor-cores",
        "2",
        "--conf",
        "spark.executor.extraJavaOptions=" + QUICK,
        "--conf",
        "spark.driver.host=127.0.0.1",
        "--conf",
        "spark.scheduler.minRegisteredResourcesRatio=1",
        "--conf",
        "spark.locality.wait=0",
        "--conf",
        "spark.files.useFetchCache=false",
        jar("spark"));
  }

  @Override
  ProcessBuilder command(List<String> words) {
    ProcessBuilder command = super.command(words);
    command
        .environment()
        .putAll(
            Map.of(
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_DAEMON_JAVA_OPTS",
                QUICK,
                "SPARK_LOCAL_DIRS",
                rig.project().resolve("cluster/tmp").toString(),
                "SPARK_WORKER_OPTS",
                "-Dspark.worker.cleanup.enabled=true -Dspark.worker.cleanup.interval=60"
                    + " -Dspark.worker.cleanup.appDataTtl=120"));
    return command;
  }
}
