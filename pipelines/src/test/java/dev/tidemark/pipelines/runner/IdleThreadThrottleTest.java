package dev.tidemark.pipelines.runner;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.util.List;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.Impulse;
import org.junit.jupiter.api.Test;

class IdleThreadThrottleTest {
  @Test
  void thisBeamStillHasTheFieldsThatNapsNeed() {
    DirectOptions options =
        new DirectRunnerAdapter(false).open(List.of(), 2).options().as(DirectOptions.class);
    options.setBlockOnRun(false);
    Pipeline pipeline = Pipeline.create(options);
    pipeline.apply(Impulse.create());
    PipelineResult running = pipeline.run();

    assertThat(IdleThreadThrottle.start(running, 2), is(true));
    assertThat(running.waitUntilFinish(), is(PipelineResult.State.DONE));
  }
}
