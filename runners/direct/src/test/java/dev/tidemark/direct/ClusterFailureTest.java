package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.pipelines.runner.ClusterWatchdog;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricResults;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the launcher does when a cluster fails a job, or stops telling what became of it. */
class ClusterFailureTest extends PostgresMirrorFixture {
  private final AtomicInteger submitted = new AtomicInteger();
  private Function<Pipeline, PipelineResult> cluster = Pipeline::run;
  private Duration startupTime = Duration.ofHours(1);

  @Override
  protected RunnerAdapter runner() {
    return new RunnerAdapter() {
      @Override
      public String name() {
        return "remote";
      }

      @Override
      public Session open(List<String> arguments, int threads) {
        return new ScriptedEngine(new DirectRunnerAdapter(false).open(arguments, threads));
      }
    };
  }

  private final class ScriptedEngine implements RunnerAdapter.Session {
    private final RunnerAdapter.Session threads;

    ScriptedEngine(RunnerAdapter.Session threads) {
      this.threads = threads;
    }

    @Override
    public int workers() {
      return 1;
    }

    @Override
    public Optional<ClusterInfo> cluster() {
      return Optional.of(
          new ClusterInfo(
              "", folder.resolve("shared").toString(), ClusterInfo.Sharing.FOLDERS, true));
    }

    @Override
    public PipelineOptions options() {
      return threads.options(1);
    }

    @Override
    public Duration startupTime() {
      return startupTime;
    }

    @Override
    public PipelineResult start(Pipeline pipeline) {
      submitted.incrementAndGet();
      return cluster.apply(pipeline);
    }
  }

  /** Dataflow's client returns null from its wait when the service stops answering. */
  private record FixedResult(State getState) implements PipelineResult {
    @Override
    public State waitUntilFinish() {
      return getState;
    }

    @Override
    public State waitUntilFinish(org.joda.time.Duration limit) {
      return getState;
    }

    @Override
    public State cancel() {
      throw new UnsupportedOperationException();
    }

    @Override
    public MetricResults metrics() {
      throw new UnsupportedOperationException();
    }
  }

  @BeforeEach
  void shareEverything() {
    edit("connections.yml", PostgresServer.PASSWORD, "${TIDEMARK_TEST_PASSWORD}");
    edit("connections.yml", "root: lake", "root: " + folder.resolve("lake"));
    write("project.yml", "state: {backend: postgres, connection: dst, schema: ops}");
    fill(2, "timestamp '2024-01-01' + i * interval '1 day'");
  }

  @Test
  void aJobThatTheRunnerReportsAsFailedIsSubmittedOnce() {
    cluster = pipeline -> new FixedResult(PipelineResult.State.FAILED);
    Result result = tidemark("run").fails(1, "TM216", "FAILED");
    assertThat(result.err(), not(containsString("worker was lost")));
    assertThat(submitted.get(), is(1));
    assertBothHold("");
  }

  @Test
  void aJobThatMayStillBeRunningGetsNoSecondJobAndKeepsItsStagedRows() {
    cluster =
        pipeline -> {
          assertThrows(RuntimeException.class, pipeline::run);
          return new FixedResult(null);
        };
    FaultInjector halfway =
        new FaultInjector()
            .after(
                "finish lake",
                1,
                () -> {
                  throw new ThreadDeath();
                });
    tidemark(halfway, "run").fails(1, "TM216", "may still be running");
    assertThat(submitted.get(), is(1));
    assertThat(Folders.files(folder, ".staged"), is(not(empty())));

    cluster = Pipeline::run;
    run();
    assertMirrored();
    assertNoLeftovers();
  }

  @Test
  void aJobThatNoWorkerBeginsSaysThatItIsWaiting() {
    startupTime = Duration.ZERO;
    cluster = pipeline -> new FixedResult(PipelineResult.State.FAILED);
    tidemark("run").fails(1, "TM533", "no worker has begun it");
  }

  @Test
  void theWaitForAJobEndsOnlyWhenTheClusterStopsAnswering() {
    Duration patience = Duration.ofMillis(500);
    CompletableFuture<String> job = new CompletableFuture<>();
    ClusterJobException lost =
        assertThrows(
            ClusterJobException.class,
            () -> new ClusterWatchdog(() -> false, patience).await("the job", job::join));
    assertThat(lost.status(), is(ClusterJobException.Status.UNKNOWN));

    AtomicInteger asked = new AtomicInteger();
    ClusterWatchdog answered =
        new ClusterWatchdog(() -> asked.incrementAndGet() < 30 || job.complete("done"), patience);
    assertThat(answered.await("the job", job::join), is("done"));
  }
}
