package dev.tidemark.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * A Java agent that measures how long a run with one worker spends in each step of its jobs. It
 * looks at the threads' stacks 100 times a second, so the product needs no timers of its own.
 */
public final class StepSampler implements Runnable {
  private static final String STEPS = "dev.tidemark.engine.run.JobSteps";
  private static final long PAUSE_NANOS = 10_000_000;

  private final Map<String, Long> nanosByStep = new ConcurrentHashMap<>();

  private StepSampler() {}

  /** Packs this class as an agent, and returns the JVM option that writes its result to a file. */
  static String option(Path jar, Path result) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", StepSampler.class.getName());
    String entry = StepSampler.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream code = StepSampler.class.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      code.transferTo(out);
    }
    return "-javaagent:" + jar + "=" + result;
  }

  /** Reads a result: the seconds in each method of {@code JobSteps}. */
  static Map<String, Double> read(Path result) throws IOException {
    Map<String, Double> seconds = new TreeMap<>();
    for (String line : Files.readAllLines(result)) {
      String[] parts = line.split(" ", 2);
      seconds.put(parts[0], Long.parseLong(parts[1]) / 1e9);
    }
    return seconds;
  }

  public static void premain(String result) {
    StepSampler sampler = new StepSampler();
    Thread thread = new Thread(sampler, "step-sampler");
    thread.setDaemon(true);
    thread.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> sampler.write(Path.of(result))));
  }

  @Override
  public void run() {
    long before = System.nanoTime();
    while (true) {
      LockSupport.parkNanos(PAUSE_NANOS);
      long now = System.nanoTime();
      long elapsed = now - before;
      Thread.getAllStackTraces().values().stream()
          .flatMap(stack -> stepOf(stack).stream())
          .distinct()
          .forEach(step -> nanosByStep.merge(step, elapsed, Long::sum));
      before = now;
    }
  }

  private static Optional<String> stepOf(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .filter(frame -> frame.getClassName().equals(STEPS))
        .map(StackTraceElement::getMethodName)
        .reduce((inner, outer) -> outer);
  }

  private void write(Path result) {
    try {
      Files.write(
          result,
          nanosByStep.entrySet().stream().map(e -> e.getKey() + " " + e.getValue()).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
