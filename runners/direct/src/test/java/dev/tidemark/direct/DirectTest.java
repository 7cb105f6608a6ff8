package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.JobPlanner;
import dev.tidemark.pipelines.read.SplitLoader;
import dev.tidemark.pipelines.read.SplitResults;
import dev.tidemark.pipelines.read.StagedSplit;
import dev.tidemark.pipelines.transform.JobPipeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.junit.jupiter.api.Test;

class DirectTest extends RunnerSuite {
  @Override
  boolean isParallel() {
    return true;
  }

  @Test
  void countersReachTheRunner() {
    fill(3, "'2024-01-01'");
    Pipeline pipeline =
        JobPipeline.of(GraphTest.firstJob(folder), runner().open(List.of(), 2).options());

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
    JobPipeline.of(job, runner().open(List.of(), 2).options()).run();
    insert(2, "2024-01-02");

    JobPipeline.of(job, runner().open(List.of(), 2).options()).run();

    assertThat(
        List.of(watermark(), job.notes().report().orElseThrow().slices()),
        contains("2024-01-01T00:00:00.000000", 1));
    run();
    assertMirrored();
  }

  @Test
  void splitsThatWereReadByAnotherPlanDoNotCount() {
    insert(1, "2024-01-01");
    Job job = GraphTest.firstJob(folder);
    List<JobPlan> plans =
        Stream.generate(() -> new JobPlanner(job, job.states().orElseThrow()).plan())
            .limit(2)
            .toList();
    plans
        .get(0)
        .targets()
        .forEach(
            each ->
                Retries.withSink(
                    job.backends(),
                    new ProgressListener() {},
                    each.output().write(),
                    sink -> sink.prepare(each.load())));

    List<StagedSplit> staged =
        List.of(
            new SplitLoader(job, plans.get(0)).read(plans.get(0).splits().get(0)).orElseThrow());

    assertThat(
        plans.stream().map(plan -> new SplitResults(plan, staged).isLost()).toList(),
        contains(false, true));
  }
}
