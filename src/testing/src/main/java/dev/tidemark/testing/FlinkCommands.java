package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The command lines of a Flink session cluster on loopback, made from Maven's jars. They start the
 * same classes as Flink's own scripts.
 *
 * @param folder holds the cluster's settings and temporary files
 */
public record FlinkCommands(Path folder, String classpath, int restPort) {
  private static final String SETTINGS =
      """
      jobmanager.rpc.address: 127.0.0.1
      jobmanager.bind-host: 127.0.0.1
      taskmanager.bind-host: 127.0.0.1
      taskmanager.host: 127.0.0.1
      rest.address: 127.0.0.1
      rest.bind-address: 127.0.0.1
      heartbeat.interval: 2 s
      heartbeat.timeout: 20 s
      blob.service.cleanup.interval: 10
      taskmanager.numberOfTaskSlots: 1
      taskmanager.cpu.cores: 1
      taskmanager.memory.task.heap.size: 512m
      taskmanager.memory.task.off-heap.size: 128m
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.network.min: 128m
      taskmanager.memory.network.max: 128m
      taskmanager.memory.managed.size: 128m
      taskmanager.memory.jvm-metaspace.size: 512m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      """;

  /** Flink's own distribution bundles these libraries, which we or our tests use too. */
  private static final String BUNDLED =
      "(commons-(lang3|io|compress)|snappy-java|snakeyaml-engine|jsr305|slf4j|flink-container|flink-runtime-web)-.*";

  /** A class path like that of Flink's distribution, with neither Beam nor Tidemark on it. */
  public static String distribution(Path engine, List<Path> ourLibraries) {
    return Stream.concat(
            Stream.of(engine.resolve("*")),
            ourLibraries.stream().filter(jar -> jar.toFile().getName().matches(BUNDLED)))
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }

  public Path temporaryFiles() {
    return folder.resolve("tmp");
  }

  private Path settings() {
    return folder.resolve("conf");
  }

  /** {@code more} are further lines for the file. */
  public void writeSettings(String... more) throws IOException {
    Folders.write(
        settings().resolve("config.yaml"),
        SETTINGS
            + Stream.of(more).map(line -> line + "\n").collect(joining())
            + ("rest.port: " + restPort + "\n")
            + ("jobmanager.rpc.port: " + Ports.free() + "\n")
            + ("io.tmp.dirs: " + Files.createDirectories(temporaryFiles()) + "\n"));
  }

  /** What the client needs in order to find the cluster. */
  public Map<String, String> environment() {
    return Map.of("FLINK_CONF_DIR", settings().toString());
  }

  /** {@code javaOptions} are those of Flink's setting {@code env.java.opts.jobmanager}. */
  public List<String> jobManager(String... javaOptions) {
    List<String> command =
        new ArrayList<>(
            server("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint"));
    command.addAll(1, List.of(javaOptions));
    return command;
  }

  /** The JobManager of application mode, which runs the jar in the folder {@code usrlib}. */
  public List<String> application(List<String> arguments) {
    return Stream.of(
            server("org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint"),
            List.of("--job-classname", "dev.tidemark.flink.Main"),
            arguments)
        .flatMap(List::stream)
        .toList();
  }

  /** A task manager with temporary files of its own, which can be removed after it is killed. */
  public List<String> taskManager(Path files) throws IOException {
    List<String> command = new ArrayList<>(taskManager());
    command.add(command.indexOf("-cp"), "-Djava.io.tmpdir=" + Files.createDirectories(files));
    command.add("-Dio.tmp.dirs=" + files);
    return command;
  }

  public List<String> taskManager() {
    return server("org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
  }

  /** The {@code flink} command. */
  public List<String> client(String... arguments) {
    return java("org.apache.flink.client.cli.CliFrontend", arguments);
  }

  public URI rest(String path) {
    return URI.create("http://127.0.0.1:" + restPort + path);
  }

  /** Waits until the JobManager answers, and has so many slots. */
  public void awaitSlots(int slots, Process jobManager) {
    Ports.await(restPort, jobManager);
    while (jobManager.isAlive() && !overview().contains("\"slots-total\":" + slots + ",")) {
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
    }
  }

  /** The JobManager's summary in JSON, or nothing if it does not give one. */
  public String overview() {
    return get("/overview");
  }

  /** The JobManager's answer to a request, or nothing if it does not give one. */
  public String get(String path) {
    try (InputStream answer = rest(path).toURL().openStream()) {
      return new String(answer.readAllBytes(), UTF_8);
    } catch (IOException notReady) {
      return "";
    }
  }

  private List<String> server(String main) {
    return java(main, "--configDir", settings().toString());
  }

  private List<String> java(String main, String... arguments) {
    return Stream.of(
            Stream.of(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx1g",
                "-XX:MaxMetaspaceSize=512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporaryFiles(),
                "-cp",
                classpath),
            Stream.of("lang", "net", "nio", "util", "util.concurrent")
                .map(name -> "--add-opens=java.base/java." + name + "=ALL-UNNAMED"),
            Stream.of(main),
            Stream.of(arguments))
        .flatMap(part -> part)
        .toList();
  }
}
