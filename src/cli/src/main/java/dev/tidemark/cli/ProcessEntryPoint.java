package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.cli.output.ConsoleFilter;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.problem.ErrorCode;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Reader;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * What each runner's {@code main} does: it runs one command on the standard streams. If the JVM was
 * started for this one command, it also handles Ctrl-C and exits with the command's code. In any
 * other JVM, such as Flink's JobManager, it does neither.
 */
public final class ProcessEntryPoint {
  /** After Ctrl-C the JVM is halted at this limit. The next run recovers as from any crash. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private ProcessEntryPoint() {}

  /**
   * Runs one command.
   *
   * @param launchers the main classes that start a JVM for one command and end it afterwards
   * @throws CommandFailedException if the command failed in a JVM that none of them started
   */
  public static void run(RunnerAdapter runner, String[] arguments, Set<String> launchers) {
    if (isStartedBy(launchers)) {
      runAndExit(runner, arguments);
    } else {
      runAsGuest(runner, arguments);
    }
  }

  /** Whether the outermost call of this thread is the {@code main} of one of these classes. */
  public static boolean isStartedBy(Set<String> launchers) {
    StackTraceElement[] calls = Thread.currentThread().getStackTrace();
    StackTraceElement outermost = calls[calls.length - 1];
    return outermost.getMethodName().equals("main") && launchers.contains(outermost.getClassName());
  }

  /** The host shows an exception to its user, but not always the output, so errors go into both. */
  private static void runAsGuest(RunnerAdapter runner, String[] arguments) {
    Queue<String> errors = new ConcurrentLinkedQueue<>();
    PrintWriter err =
        new PrintWriter(System.err, true, UTF_8) {
          @Override
          public void println(String line) {
            super.println(line);
            if (line.startsWith("error ")) {
              errors.add(line);
            }
          }
        };
    Terminal terminal =
        new Terminal(
            new BufferedReader(Reader.nullReader()),
            new PrintWriter(System.out, true, UTF_8),
            err,
            false,
            false);
    CommandContext context =
        new CommandContext(
            runner, terminal, UnaryOperator.identity(), Thread.currentThread()::isInterrupted);
    // A verb sets the level of logging for the whole JVM.
    Level level = Logger.getLogger("").getLevel();
    try {
      int code = Cli.run(context, arguments);
      if (code != 0) {
        throw new CommandFailedException(code, String.join("\n", errors));
      }
    } finally {
      Logger.getLogger("").setLevel(level);
    }
  }

  private static void runAndExit(RunnerAdapter runner, String[] arguments) {
    ConsoleFilter.install();
    LibraryPreloader.start(runner, arguments);
    // The launcher script knows which streams are terminals. Java 17 cannot tell them apart.
    Terminal terminal =
        new Terminal(
            new BufferedReader(new InputStreamReader(System.in, UTF_8)),
            writer(FileDescriptor.out),
            writer(FileDescriptor.err),
            Boolean.getBoolean("tidemark.asks"),
            Boolean.getBoolean("tidemark.live"));
    AtomicBoolean cancelled = new AtomicBoolean();
    CompletableFuture<Integer> exit = new CompletableFuture<>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  if (!exit.isDone()) {
                    cancelled.set(true);
                    Duration grace = terminal.isAsking() ? Duration.ZERO : GRACE;
                    Integer code =
                        exit.completeOnTimeout(-1, grace.toMillis(), TimeUnit.MILLISECONDS).join();
                    if (code < 0) {
                      terminal.report(JobFailure.CANCELLED.problem());
                    }
                    Runtime.getRuntime().halt(code < 0 ? ErrorCode.CANCELLED.exitCode() : code);
                  }
                }));
    int code =
        Cli.run(
            new CommandContext(runner, terminal, UnaryOperator.identity(), cancelled::get),
            arguments);
    exit.complete(code);
    System.exit(code);
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8), true);
  }
}
