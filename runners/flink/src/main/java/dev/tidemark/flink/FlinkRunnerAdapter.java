package dev.tidemark.flink;

import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.pipelines.runner.BeamArguments;
import dev.tidemark.pipelines.runner.ClusterWatchdog;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.pipelines.transform.FatalError;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.runners.flink.FlinkRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.flink.client.program.StreamContextEnvironment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs in Flink's default batch mode, because its DataStream mode reads all splits on one
 * thread.
 */
final class FlinkRunnerAdapter implements RunnerAdapter {
  private static final Set<String> EMBEDDED = Set.of("[auto]", "[local]");

  /** An embedded cluster listens on loopback only. */
  static final String EMBEDDED_SETTINGS =
      """
      jobmanager.bind-host: 127.0.0.1
      jobmanager.rpc.address: 127.0.0.1
      taskmanager.bind-host: 127.0.0.1
      taskmanager.host: 127.0.0.1
      rest.bind-address: 127.0.0.1
      rest.address: 127.0.0.1
      """;

  @Override
  public String name() {
    return "flink";
  }

  @Override
  public Session open(List<String> given, int threads) {
    return open(given, threads, FlinkClient.cannotWait());
  }

  @Override
  public Session openDetached(List<String> given, int threads) {
    return open(given, threads, true);
  }

  private static Session open(List<String> given, int threads, boolean detaches) {
    FlinkClient.refusePreview();
    BeamArguments arguments =
        new BeamArguments(given)
            .refusing("runner", "jobName", "streaming", "useDataStreamForBatch", "attachedMode");
    FlinkPipelineOptions options = arguments.parse(FlinkPipelineOptions.class);
    String master = options.getFlinkMaster().replaceFirst("^https?://", "").replaceFirst("/$", "");
    boolean submitted = FlinkClient.isSubmitted();
    if (!EMBEDDED.contains(master)) {
      ClusterInfo.requireReachable(master, "flinkMaster");
    }
    int parallelism =
        submitted ? StreamContextEnvironment.getExecutionEnvironment().getParallelism() : threads;
    int workers =
        options.getParallelism() > 0 ? options.getParallelism() : Math.max(1, parallelism);
    if (submitted || !EMBEDDED.contains(master)) {
      return new FlinkSession(
          arguments,
          workers,
          Optional.of(
              new ClusterInfo(
                  EMBEDDED.contains(master) ? "" : master,
                  options.getTempLocation(),
                  ClusterInfo.Sharing.FOLDERS,
                  !detaches)),
          EMBEDDED.contains(master) ? FlinkClient.submittedAddress() : Optional.of(master),
          null);
    }
    if (detaches) {
      throw TidemarkException.usage(
          "an embedded Flink cannot be detached, because it ends with this process",
          "drop --detach, or name a cluster with -- --flinkMaster=HOST:PORT");
    }
    return new FlinkSession(
        arguments,
        workers,
        Optional.empty(),
        Optional.empty(),
        arguments.has("flinkConfDir") ? null : embeddedSettings());
  }

  private static Path embeddedSettings() {
    try {
      Path folder = Files.createTempDirectory("tidemark-flink");
      Files.writeString(folder.resolve("config.yaml"), EMBEDDED_SETTINGS);
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** {@code restAddress} is where to check that the cluster is alive, if that is known. */
  private record FlinkSession(
      BeamArguments arguments,
      int workers,
      Optional<ClusterInfo> cluster,
      Optional<String> restAddress,
      @Nullable Path settings)
      implements Session {
    @Override
    public Optional<String> tempLocation() {
      return arguments.tempLocation();
    }

    @Override
    public PipelineOptions options() {
      FlinkPipelineOptions options = arguments.parse(FlinkPipelineOptions.class);
      options.setRunner(FlinkRunner.class);
      options.setParallelism(workers);
      if (settings != null) {
        options.setFlinkConfDir(settings.toString());
      }
      if (!arguments.has("filesToStage")) {
        BeamArguments.jarOf(FlinkRunnerAdapter.class)
            .ifPresent(jar -> options.setFilesToStage(List.of(jar)));
      }
      return options;
    }

    @Override
    public PipelineResult start(Pipeline pipeline) {
      RoundRobinKeys.install(pipeline, workers);
      if (cluster.isEmpty()) {
        return pipeline.run();
      }
      String name = pipeline.getOptions().getJobName();
      return new ClusterWatchdog(
              () -> restAddress.map(FlinkClient::answers).orElse(true), ClusterWatchdog.PATIENCE)
          .await(
              "the Flink job " + name,
              () -> {
                try {
                  return pipeline.run();
                } catch (RuntimeException e) {
                  throw FlinkClient.explain(name, e);
                }
              });
    }

    @Override
    public Optional<String> startDetached(Pipeline pipeline, String name) {
      FlinkPipelineOptions options = pipeline.getOptions().as(FlinkPipelineOptions.class);
      options.setJobName(name);
      options.setAttachedMode(false);
      return Optional.of(FlinkClient.jobId(start(pipeline)));
    }

    @Override
    public FatalError fatalError() {
      return SuppressRestartsException::new;
    }

    @Override
    public void close() {
      try {
        if (settings != null) {
          Files.delete(settings.resolve("config.yaml"));
          Files.delete(settings);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
