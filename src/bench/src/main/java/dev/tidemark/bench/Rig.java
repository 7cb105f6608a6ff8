package dev.tidemark.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A server, a project folder, and the processes that are run against them. */
record Rig(PostgresServer server, Path project) {
  private static final double NANOS_PER_SECOND = 1e9;

  /** Linux counts CPU time in these units, whatever its timer's rate. */
  private static final double TICKS_PER_SECOND = 100;

  /**
   * A process that has ended well. Its CPU time includes that of its children, and not that of any
   * server. Its peak is of resident memory. Both are 0 on a system without {@code /proc}.
   */
  record Timed(double seconds, double cpuSeconds, String output, long peakMegabytes) {}

  static void say(String format, Object... values) {
    System.out.println(new Formatter(Locale.ROOT).format(format, values));
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  ProcessBuilder command(String... words) {
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST",
                "127.0.0.1",
                "PGPORT",
                Integer.toString(server.port()),
                "PGUSER",
                PostgresServer.USER,
                "PGPASSWORD",
                PostgresServer.PASSWORD,
                "PATH",
                server.bin() + File.pathSeparator + System.getenv("PATH"),
                "JAVA_OPTS",
                "-Xmx512m"));
    return builder;
  }

  /** The launcher ends in the JVM, so this process is the one to time or kill. */
  ProcessBuilder tidemark(String... arguments) {
    return command(
        Stream.of(
                List.of("./tidemark"), List.of(arguments), List.of("--project", project.toString()))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  /** The same with no limit on the heap, as a user would start it. */
  ProcessBuilder byDefault(String... arguments) {
    ProcessBuilder builder = tidemark(arguments);
    builder.environment().remove("JAVA_OPTS");
    return builder;
  }

  /** The most resident memory that a running process has had. */
  static long peakMegabytes(Process process) {
    try (Stream<String> status = Files.lines(Path.of("/proc/" + process.pid() + "/status"))) {
      return status
          .filter(line -> line.startsWith("VmHWM"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1_000_000)
          .sum();
    } catch (IOException | UncheckedIOException ended) {
      return 0;
    }
  }

  private static long watchMemory(Process process) {
    long peak = 0;
    while (process.isAlive()) {
      peak = Math.max(peak, peakMegabytes(process));
      LockSupport.parkNanos(50_000_000);
    }
    return peak;
  }

  /** The CPU time of all the children of this process that have ended. */
  private static double childrenCpuSeconds() {
    Path stat = Path.of("/proc/self/stat");
    if (!Files.exists(stat)) {
      return 0;
    }
    // After the program's name, the 14th and 15th fields are the children's user and system time.
    String[] fields = Folders.read(stat).replaceFirst(".*\\) ", "").split(" ", -1);
    return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / TICKS_PER_SECOND;
  }

  static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / NANOS_PER_SECOND;
  }

  Timed time(ProcessBuilder command) throws IOException, InterruptedException {
    double cpuBefore = childrenCpuSeconds();
    long start = System.nanoTime();
    Process process = command.start();
    CompletableFuture<Long> peak = CompletableFuture.supplyAsync(() -> watchMemory(process));
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    require(process.waitFor() == 0, command.command() + " failed: " + output);
    return new Timed(secondsSince(start), childrenCpuSeconds() - cpuBefore, output, peak.join());
  }

  /** Whether a program is on the PATH. */
  static boolean isInstalled(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }

  /**
   * Kills a run unless it ends in time, and returns whether it did. The run must not have failed.
   */
  static boolean killAfter(Process process, int millis, Path log) throws InterruptedException {
    process.waitFor(millis, TimeUnit.MILLISECONDS);
    int exit = process.destroyForcibly().waitFor();
    String output = Folders.read(log);
    require((exit == 0 || exit == 137) && !output.contains("error TM"), "a run failed: " + output);
    return exit != 0;
  }

  /** A query of the Parquet files that the project has written. */
  String lake() {
    return "(FROM '" + project + "/lake/**/*.parquet')";
  }

  /** Removes the state and the files, so that the next run is a first load. */
  void forget() {
    Folders.delete(project.resolve(".tidemark"));
    Folders.delete(project.resolve("lake"));
  }
}
