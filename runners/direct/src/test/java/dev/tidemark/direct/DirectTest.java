package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.tidemark.engine.job.Job;
import dev.tidemark.pipelines.transform.JobHandle;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.testing.cli.RunnerSuite;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.ValueProvider;
import org.junit.jupiter.api.Test;

class DirectTest extends RunnerSuite {
  @Override
  protected boolean isParallel() {
    return true;
  }

  @Test
  void countersReachTheRunner() {
    fill(3, "'2024-01-01'");
    Pipeline pipeline =
        JobPipeline.of(
            new JobHandle(GraphTest.firstJob(folder)), runner().open(List.of(), 2).options());

    Map<String, Long> counters = new HashMap<>();
    pipeline
        .run()
        .metrics()
        .allMetrics()
        .getCounters()
        .forEach(counter -> counters.put(counter.getName().getName(), counter.getAttempted()));

    assertThat(
        Stream.of("rows_read", "rows_written", "splits_read", "slices_committed")
            .map(counters::get)
            .toList(),
        contains(3L, 6L, 1L, 1L));
    assertThat(counters.get("bytes_read"), is(greaterThan(0L)));
  }

  @Test
  void aJobThatARunnerStartsAgainAfterItsCommitLoadsNothing() {
    insert(1, "2024-01-01");
    Job job = GraphTest.firstJob(folder);
    JobPipeline.of(new JobHandle(job), runner().open(List.of(), 2).options()).run();
    insert(2, "2024-01-02");

    JobPipeline.of(new JobHandle(job), runner().open(List.of(), 2).options()).run();

    assertThat(
        List.of(watermark(), job.statusStore().report().orElseThrow().slices()),
        contains("2024-01-01T00:00:00.000000", 1));
    run();
    assertMirrored();
  }

  @Test
  void beamKeepsNoOptionsOfEarlierJobs() throws ReflectiveOperationException {
    Field field = ValueProvider.RuntimeValueProvider.class.getDeclaredField("optionsMap");
    field.setAccessible(true);
    Map<?, ?> kept = (Map<?, ?>) field.get(null);
    insert(1, "2024-01-01");
    run();
    int before = kept.size();

    insert(2, "2024-01-02");
    run();

    assertMirrored();
    assertThat(kept.size(), is(before));
  }

  @Test
  void aSlowSplitHoldsUpNoOther() {
    assertThatASlowSplitHoldsUpNoOther();
  }

  @Test
  void itCannotBeDetached() {
    tidemark("run", "--detach").fails(2, "direct runner cannot be detached", "--runner flink");
  }
}
