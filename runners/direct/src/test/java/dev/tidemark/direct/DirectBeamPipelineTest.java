package dev.tidemark.direct;

import dev.tidemark.testing.cli.BeamPipelineSuite;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

class DirectBeamPipelineTest extends BeamPipelineSuite {
  @Override
  protected PipelineOptions options() {
    return PipelineOptionsFactory.fromArgs("--targetParallelism=1").create();
  }

  @Override
  protected Optional<PipelineOptions> optionsWithRetries() {
    return Optional.empty();
  }
}
