package dev.tidemark.spark;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.cli.BeamPipelineSuite;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;

class SparkBeamPipelineTest extends BeamPipelineSuite {
  @Override
  protected RunnerAdapter runner() {
    return new SparkRunnerAdapter();
  }

  @Override
  protected PipelineOptions options() {
    return PipelineOptionsFactory.fromArgs("--runner=SparkRunner", "--sparkMaster=local[2]")
        .create();
  }

  @Override
  protected Optional<PipelineOptions> optionsWithRetries() {
    return Optional.of(
        PipelineOptionsFactory.fromArgs("--runner=SparkRunner", "--sparkMaster=local[2,2]")
            .create());
  }

  /** This test is slow, so CI runs it only on this runner. */
  @Test
  @Override
  protected void aBundleThatFailsOnceAfterAShuffleLeavesEveryRowOnce() {
    super.aBundleThatFailsOnceAfterAShuffleLeavesEveryRowOnce();
  }
}
