package dev.tidemark.flink;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.cli.BeamPipelineSuite;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

class FlinkBeamPipelineTest extends BeamPipelineSuite {
  @Override
  protected RunnerAdapter runner() {
    return new FlinkRunnerAdapter();
  }

  @Override
  protected PipelineOptions options() {
    return options(0);
  }

  @Override
  protected Optional<PipelineOptions> optionsWithRetries() {
    return Optional.of(options(1));
  }

  private PipelineOptions options(int retries) {
    write(
        "flink/config.yaml",
        FlinkRunnerAdapter.EMBEDDED_SETTINGS
            + "restart-strategy.type: fixed-delay\nrestart-strategy.fixed-delay.delay: 0s\n"
            + "restart-strategy.fixed-delay.attempts: "
            + retries);
    return PipelineOptionsFactory.fromArgs(
            "--runner=FlinkRunner",
            "--flinkMaster=[local]",
            "--parallelism=2",
            "--flinkConfDir=" + folder.resolve("flink"))
        .create();
  }
}
