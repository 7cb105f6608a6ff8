package dev.tidemark.spark;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.cli.RunnerSuite;
import org.junit.jupiter.api.Test;

class SparkTest extends RunnerSuite {
  @Override
  protected RunnerAdapter runner() {
    return new SparkRunnerAdapter();
  }

  @Test
  void aClusterIsCheckedBeforeAnythingIsSubmitted() {
    tidemark("run", "--", "--sparkMaster=spark://127.0.0.1:" + Ports.free())
        .fails(1, "TM216", "cannot reach the cluster", "--sparkMaster");
    tidemark("run", "--detach").fails(2, "--deploy-mode cluster");
    tidemark("run", "--", "--sparkMaster=yarn").fails(2, "--tempLocation", "the state is a file");
  }
}
