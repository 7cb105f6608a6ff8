package dev.tidemark.flink;

import dev.tidemark.cli.ProcessEntryPoint;
import java.util.Set;

/** The entry point of the jar, for {@code flink run} or {@code tidemark run --runner flink}. */
public final class Main {
  /** The second is {@code flink run}, which gives its user our exit code only if we exit. */
  private static final Set<String> LAUNCHERS =
      Set.of(Main.class.getName(), "org.apache.flink.client.cli.CliFrontend");

  private Main() {}

  public static void main(String[] arguments) {
    if (!ProcessEntryPoint.isStartedBy(LAUNCHERS)) {
      // Refuse before the project is read, which loads DuckDB into the JobManager for good.
      FlinkClient.requireAttached();
    }
    ProcessEntryPoint.run(new FlinkRunnerAdapter(), arguments, LAUNCHERS);
  }
}
