package dev.tidemark.dataflow;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.pipelines.runner.BeamArguments;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.runners.dataflow.DataflowClient;
import org.apache.beam.runners.dataflow.DataflowPipelineJob;
import org.apache.beam.runners.dataflow.DataflowRunner;
import org.apache.beam.runners.dataflow.options.DataflowPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.SdkHarnessOptions;

/**
 * Runs jobs on Google Cloud Dataflow. Unlike Flink and Spark, it cannot run inside this process.
 */
final class DataflowRunnerAdapter implements RunnerAdapter {
  private static final String SERVICE = "the Dataflow service:443";
  private static final String ARROW_NEEDS = "java.base/java.nio=ALL-UNNAMED";
  private static final Duration POLL_PAUSE = Duration.ofSeconds(3);
  private static final int AUTOSCALED_PARALLELISM = 64;

  /**
   * The first number that is a whole part of a machine type, as in n2-standard-4 or custom-6-23040.
   */
  private static final Pattern CORES = Pattern.compile("-(\\d{1,4})(?:-|$)");

  private static final Duration PATIENCE = Duration.ofMinutes(5);

  @Override
  public String name() {
    return "dataflow";
  }

  /** The launcher's cores say nothing about the job's machines. */
  @Override
  public int defaultThreads() {
    return 0;
  }

  @Override
  public Session open(List<String> given, int threads) {
    return open(given, threads, false);
  }

  @Override
  public Session openDetached(List<String> given, int threads) {
    return open(given, threads, true);
  }

  private static Session open(List<String> given, int threads, boolean detaches) {
    BeamArguments arguments = new BeamArguments(given).refusing("runner", "streaming");
    // Left to itself, Beam would look these up in the environment, or make a bucket.
    List<String> missing =
        Stream.of("project", "region", "tempLocation")
            .filter(name -> !arguments.has(name))
            .map(name -> "--" + name)
            .toList();
    if (!missing.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.USAGE,
          "Dataflow needs " + String.join(", ", missing),
          "add -- --project=ID --region=REGION --tempLocation=gs://bucket/folder");
    }
    DataflowPipelineOptions options = arguments.parse(DataflowPipelineOptions.class);
    boolean attached = !detaches && options.getTemplateLocation() == null;
    if (attached) {
      arguments.refusing("jobName");
    }
    FileSystems.setDefaultPipelineOptions(options);
    String address =
        arguments.has("dataflowEndpoint")
            ? options.getDataflowEndpoint().replaceAll("^\\w+://|/.*", "")
            : SERVICE;
    ClusterInfo.Sharing sharing =
        arguments.has("sdkContainerImage")
            ? ClusterInfo.Sharing.IMAGE
            : ClusterInfo.Sharing.NOTHING;
    return new Service(
        arguments,
        parallelism(options, threads),
        new ClusterInfo(address, options.getTempLocation(), sharing, attached));
  }

  /**
   * Counts the cores of the job's machines. A job that may grow without limit gets a fixed number.
   */
  private static int parallelism(DataflowPipelineOptions options, int threads) {
    int machines = Math.max(options.getNumWorkers(), options.getMaxNumWorkers());
    if (machines == 0) {
      return threads > 0 ? threads : AUTOSCALED_PARALLELISM;
    }
    Matcher cores = CORES.matcher(requireNonNullElse(options.getWorkerMachineType(), ""));
    int perMachine = options.getNumberOfWorkerHarnessThreads();
    if (perMachine == 0) {
      perMachine = cores.find() ? Integer.parseInt(cores.group(1)) : 1;
    }
    return Math.max(threads, machines * perMachine);
  }

  private record Service(BeamArguments arguments, int workers, ClusterInfo service)
      implements Session {
    @Override
    public Optional<ClusterInfo> cluster() {
      return Optional.of(service);
    }

    /** Each job starts its own machines. */
    @Override
    public Duration startupTime() {
      return Duration.ofMinutes(10);
    }

    @Override
    public PipelineResult start(Pipeline pipeline) {
      DataflowPipelineOptions options = pipeline.getOptions().as(DataflowPipelineOptions.class);
      String id = submit(pipeline).getJobId();
      State end = new DataflowJobWatcher(options, id, POLL_PAUSE, PATIENCE).await();
      return new DataflowPipelineJob(DataflowClient.create(options), id, options, Map.of()) {
        @Override
        public State waitUntilFinish() {
          return end;
        }
      };
    }

    @Override
    public Optional<String> startDetached(Pipeline pipeline, String name) {
      DataflowPipelineOptions options = pipeline.getOptions().as(DataflowPipelineOptions.class);
      if (!arguments.has("jobName")) {
        options.setJobName(name);
      }
      if (options.getTemplateLocation() == null) {
        return Optional.of(submit(pipeline).getJobId());
      }
      pipeline.run();
      return Optional.empty();
    }

    /** A request that failed may still have created the job, so it is not sent again. */
    private static DataflowPipelineJob submit(Pipeline pipeline) {
      try {
        return (DataflowPipelineJob) pipeline.run();
      } catch (RuntimeException e) {
        String name = pipeline.getOptions().getJobName();
        throw new ClusterJobException(
            ClusterJobException.Status.UNKNOWN,
            "Dataflow did not accept the job "
                + name
                + ": "
                + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
                + " ("
                + ClusterJobException.reason(e)
                + ")",
            "check the options, the credentials and the network. If 'gcloud dataflow jobs list'"
                + " shows a job of that name, let it end; then run again",
            e);
      }
    }

    @Override
    public PipelineOptions options() {
      DataflowPipelineOptions options = arguments.parse(DataflowPipelineOptions.class);
      options.setRunner(DataflowRunner.class);
      // Runner v2 is the one that runs splittable DoFns natively.
      ExperimentalOptions.addExperiment(options, "use_runner_v2");
      SdkHarnessOptions harness = options.as(SdkHarnessOptions.class);
      harness.setJdkAddOpenModules(
          Stream.concat(
                  Stream.of(ARROW_NEEDS),
                  requireNonNullElse(harness.getJdkAddOpenModules(), List.<String>of()).stream())
              .toList());
      if (!arguments.has("filesToStage")) {
        BeamArguments.jarOf(DataflowRunnerAdapter.class)
            .ifPresent(jar -> options.setFilesToStage(List.of(jar)));
      }
      return options;
    }
  }
}
