package dev.tidemark.flink;

import dev.tidemark.cli.ProcessEntryPoint;
import dev.tidemark.pipelines.transform.WorkerFunction;
import java.util.Set;

/**
 * The entry point of the jar, for any of Flink's ways to submit it and for {@code --runner flink}.
 */
public final class Main {
  /** The second is {@code flink run}, which gives its user our exit code only if we exit. */
  private static final Set<String> LAUNCHERS =
      Set.of(Main.class.getName(), "org.apache.flink.client.cli.CliFrontend");

  private Main() {}

  public static void main(String[] arguments) {
    if (ProcessEntryPoint.isStartedBy(LAUNCHERS)) {
      run(arguments);
    } else {
      // A JobManager loads the jar anew for each submission, and could never unload DuckDB again.
      WorkerFunction.call(arguments, Main::run);
    }
  }

  private static boolean run(String[] arguments) {
    ProcessEntryPoint.run(new FlinkRunnerAdapter(), arguments, LAUNCHERS);
    return true;
  }
}
