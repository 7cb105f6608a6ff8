package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.cli.output.Terminal;
import dev.tidemark.core.problem.Code;
import dev.tidemark.pipelines.job.Failure;
import dev.tidemark.pipelines.run.Runner;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * What each runner's {@code main} does: one command on the real streams, and a clean stop on
 * Ctrl-C.
 */
public final class Entry {
  /** Past this, stopping is a crash, which the next run recovers from like any other. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private Entry() {}

  public static void runAndExit(Runner runner, String[] arguments) {
    Preload.start(arguments);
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
                      terminal.report(Failure.CANCELLED.problem());
                    }
                    Runtime.getRuntime().halt(code < 0 ? Code.CANCELLED.exitCode() : code);
                  }
                }));
    int code =
        Cli.run(new Host(runner, terminal, UnaryOperator.identity(), cancelled::get), arguments);
    exit.complete(code);
    System.exit(code);
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8), true);
  }
}
