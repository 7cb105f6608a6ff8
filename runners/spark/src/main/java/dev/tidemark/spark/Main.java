package dev.tidemark.spark;

import dev.tidemark.cli.ProcessEntryPoint;
import java.util.Set;

/** The entry point of the jar, for {@code spark-submit} or {@code tidemark run --runner spark}. */
public final class Main {
  /** The second is {@code spark-submit}. A driver in cluster mode has another main class. */
  private static final Set<String> LAUNCHERS =
      Set.of(Main.class.getName(), "org.apache.spark.deploy.SparkSubmit");

  private Main() {}

  public static void main(String[] arguments) {
    ProcessEntryPoint.run(new SparkRunnerAdapter(), arguments, LAUNCHERS);
  }
}
