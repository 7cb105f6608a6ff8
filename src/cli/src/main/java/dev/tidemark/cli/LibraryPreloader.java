package dev.tidemark.cli;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.project.Extensions;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.sql.QueryAnalyser;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateJson;
import java.util.Set;

/**
 * Starts libraries on a spare core while the main thread reads the command line and the project.
 * This only saves time: a library that it has not reached yet is started on first use.
 */
final class LibraryPreloader {
  private static final Set<String> VERBS = Set.of("run", "verify", "plan", "validate");

  private LibraryPreloader() {}

  static void start(RunnerAdapter runner, String[] arguments) {
    if (arguments.length > 0
        && VERBS.contains(arguments[0])
        && Runtime.getRuntime().availableProcessors() > 1) {
      Thread thread = new Thread(() -> run(runner), "tidemark-preload");
      thread.setDaemon(true);
      // The main thread meets the same failure, and explains it.
      thread.setUncaughtExceptionHandler((failed, e) -> {});
      thread.start();
    }
  }

  private static void run(RunnerAdapter runner) {
    StateJson.readState(StateJson.write(EntityState.absent("")), "");
    Extensions.bundled().connectors().forEach(ConnectorFactory::warmUp);
    // Many runs need neither of these. On two cores, starting them would slow those runs down.
    if (Runtime.getRuntime().availableProcessors() > 2) {
      QueryAnalyser.warmUp();
      runner.warmUp();
    }
  }
}
