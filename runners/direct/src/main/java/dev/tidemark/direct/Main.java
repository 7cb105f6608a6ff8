package dev.tidemark.direct;

import dev.tidemark.cli.ProcessEntryPoint;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import java.util.Set;

/** The entry point of the archive. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    ProcessEntryPoint.run(new DirectRunnerAdapter(false), arguments, Set.of(Main.class.getName()));
  }
}
