package dev.tidemark.dataflow;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;

import dev.tidemark.cli.ProcessEntryPoint;
import dev.tidemark.pipelines.runner.BeamArguments;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.runners.direct.DirectRunner;
import org.junit.jupiter.api.Test;

/**
 * The packed jar. Dataflow's workers cannot run here, so the load runs the jar's own connectors and
 * pipeline with Beam's direct runner beside it.
 */
class DataflowJarIT extends PostgresMirrorFixture {
  private static final Path JAR = Path.of("target/dist/tidemark-dataflow.jar").toAbsolutePath();

  /** Starts the jar's command line with the runner that the jar lacks. */
  static final class OnDirectRunner {
    public static void main(String[] arguments) {
      ProcessEntryPoint.run(
          new DirectRunnerAdapter(false), arguments, Set.of(OnDirectRunner.class.getName()));
    }
  }

  @Test
  void itLoadsThroughSqlIntoATableAndIntoParquet() throws Exception {
    fill(3, "'2024-01-01'");
    write(PIPELINE, SINKS + "SELECT id, upper(v) AS v FROM {{ source('src', 't') }}");
    String classPath =
        String.join(
            File.pathSeparator,
            JAR.toString(),
            BeamArguments.jarOf(DirectRunner.class).orElseThrow(),
            Path.of("target/test-classes").toAbsolutePath().toString());

    MeasuredRun.of(
            folder, Map.of("CLASSPATH", classPath), List.of(OnDirectRunner.class.getName()), "run")
        .result()
        .succeeds();

    assertBothHold("1A 2A 3A");
  }

  @Test
  void itWritesATemplate() throws Exception {
    write("project.yml", "state: {backend: postgres, connection: dst}");
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge') }} " + ALL);
    write("worker.jar", "");
    edit("connections.yml", PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}");
    List<String> arguments = new ArrayList<>(DataflowTest.templateOptions(folder, "run"));
    arguments.add("--sdkContainerImage=workers:1");

    MeasuredRun.of(
            folder, Map.of(), List.of("-jar", JAR.toString()), arguments.toArray(String[]::new))
        .result()
        .succeeds()
        .prints("Wrote the job for src.t.");

    assertThat(Folders.read(folder.resolve("job.json")), containsString("use_runner_v2"));
  }
}
