package dev.tidemark.testing.cli;

import dev.tidemark.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A command in a JVM of its own, with the flags of {@code bin/tidemark} and a heap of a given size.
 *
 * @param peakMebibytes the highest resident size of the whole process, which only Linux tells
 */
public record MeasuredRun(Result result, long peakMebibytes) {
  private static final String FLAGS =
      "--add-opens=java.base/java.nio=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
          + " -XX:MaxNewSize=64m -XX:NewSize=64m -XX:InitialRAMPercentage=0"
          + " -XX:MinHeapFreeRatio=20";

  /** The high-water mark of a process, in KiB, or 0 once it has ended. */
  private static long peakOf(Process process) {
    try {
      Matcher peak =
          Pattern.compile("VmHWM:\\s*(\\d+)")
              .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
      return peak.find() ? Long.parseLong(peak.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }

  public static MeasuredRun of(Path project, Class<?> main, String heap, String... arguments)
      throws IOException, InterruptedException {
    return of(project, Map.of(), List.of(heap, main.getName()), arguments);
  }

  /**
   * @param environment is added to ours. The class path is ours unless this has a CLASSPATH.
   * @param main any options of the JVM, and then the main class
   */
  public static MeasuredRun of(
      Path project, Map<String, String> environment, List<String> main, String... arguments)
      throws IOException, InterruptedException {
    Path out = project.resolve("out.txt");
    Path err = project.resolve("err.txt");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(FLAGS.split(" ")));
    command.addAll(main);
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(project.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      long kibibytes = 0;
      while (!process.waitFor(10, TimeUnit.MILLISECONDS)) {
        kibibytes = Math.max(kibibytes, peakOf(process));
      }
      return new MeasuredRun(
          new Result(process.exitValue(), Folders.read(out), Folders.read(err)), kibibytes >> 10);
    } finally {
      process.destroyForcibly();
    }
  }
}
