package dev.tidemark.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.run.ClusterInfo;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.ClusterJobException.Status;
import dev.tidemark.pipelines.runner.BeamArguments;
import dev.tidemark.pipelines.runner.ClusterWatchdog;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.beam.runners.spark.SparkPipelineOptions;
import org.apache.beam.runners.spark.SparkRunner;
import org.apache.beam.runners.spark.translation.SparkContextFactory;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on Spark. All the jobs of a run share one Spark application, so executors start once.
 */
final class SparkRunnerAdapter implements RunnerAdapter {
  private static final String MASTER = "spark.master";
  private static final String PARALLELISM = "spark.default.parallelism";
  private static final String STANDALONE = "spark://";

  @Override
  public String name() {
    return "spark";
  }

  /**
   * In cluster mode the launcher is the driver, which runs on the cluster and outlives its client.
   */
  @Override
  public Session openDetached(List<String> given, int threads) {
    SparkConf conf = new SparkConf();
    // On Kubernetes, the driver of such an application is started in client mode.
    if (!conf.get("spark.submit.deployMode", "").equals("cluster")
        && !conf.getBoolean("spark.kubernetes.submitInDriver", false)) {
      throw TidemarkException.usage(
          "Spark cannot be detached in client mode, because its jobs end with this process",
          "submit the jar with 'spark-submit --deploy-mode cluster'");
    }
    return open(given, threads);
  }

  @Override
  public Session open(List<String> given, int threads) {
    requireOpenModules();
    BeamArguments arguments =
        new BeamArguments(given)
            .refusing("runner", "jobName", "streaming", "usesProvidedSparkContext");
    SparkPipelineOptions options = arguments.parse(SparkPipelineOptions.class);
    // This holds what spark-submit was told, and is empty otherwise.
    SparkConf conf = new SparkConf();
    if (conf.contains(MASTER) && arguments.has("sparkMaster")) {
      throw new IllegalArgumentException(
          "--sparkMaster does not go with spark-submit, which has --master");
    }
    conf.setIfMissing(
            MASTER,
            arguments.has("sparkMaster") ? options.getSparkMaster() : "local[" + threads + "]")
        .setIfMissing("spark.app.name", "tidemark")
        .setIfMissing(PARALLELISM, Integer.toString(threads));
    String master = conf.get(MASTER);
    if (master.matches("local(\\[.*])?")) {
      conf.setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false");
      return new Application(arguments, conf, null);
    }
    // Of several masters, some may be down.
    String address =
        master.startsWith(STANDALONE) && !master.contains(",")
            ? master.substring(STANDALONE.length())
            : "";
    if (!address.isEmpty()) {
      ClusterInfo.requireReachable(
          address, arguments.has("sparkMaster") ? "sparkMaster" : "master");
    }
    Optional.ofNullable(options.getFilesToStage())
        .or(() -> BeamArguments.jarOf(SparkRunnerAdapter.class).map(List::of))
        .ifPresent(jars -> conf.setIfMissing("spark.jars", String.join(",", jars)));
    return new Application(
        arguments,
        conf,
        new ClusterInfo(address, options.getTempLocation(), ClusterInfo.Sharing.FOLDERS, true));
  }

  /** Spark 3.5 opens these for every driver, except one that a standalone worker starts. */
  private static void requireOpenModules() {
    if (!Object.class.getModule().isExported("sun.nio.ch", SparkConf.class.getModule())) {
      String options =
          Stream.of(
                  "java.lang",
                  "java.lang.invoke",
                  "java.net",
                  "java.nio",
                  "java.util",
                  "java.util.concurrent",
                  "sun.nio.ch")
              .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
              .collect(joining(" "));
      throw TidemarkException.usage(
          "this driver's JVM has not opened the packages of Java that Spark needs",
          "give spark-submit --driver-java-options '" + options + "'");
    }
  }

  private static final class Application implements Session {
    private final BeamArguments arguments;
    private final SparkConf conf;
    private final @Nullable ClusterInfo cluster;
    private @Nullable JavaSparkContext context;

    Application(BeamArguments arguments, SparkConf conf, @Nullable ClusterInfo cluster) {
      this.arguments = arguments;
      this.conf = conf;
      this.cluster = cluster;
    }

    @Override
    public int workers() {
      return conf.getInt(PARALLELISM, 1);
    }

    @Override
    public Optional<ClusterInfo> cluster() {
      return Optional.ofNullable(cluster);
    }

    @Override
    public Optional<String> tempLocation() {
      return arguments.tempLocation();
    }

    @Override
    public PipelineOptions options() {
      if (context == null) {
        context = startApplication();
        SparkContextFactory.setProvidedSparkContext(context);
      }
      SparkPipelineOptions options = arguments.parse(SparkPipelineOptions.class);
      options.setRunner(SparkRunner.class);
      options.setUsesProvidedSparkContext(true);
      options.setSparkMaster(conf.get(MASTER));
      return options;
    }

    private JavaSparkContext startApplication() {
      try {
        return new JavaSparkContext(conf);
      } catch (RuntimeException e) {
        throw cluster == null
            ? e
            : new ClusterJobException(
                Status.FINAL,
                "the Spark application did not start: " + ClusterJobException.reason(e),
                "check that " + conf.get(MASTER) + " is up, and is the master of a Spark 3.5",
                e);
      }
    }

    @Override
    public PipelineResult start(Pipeline pipeline) {
      if (cluster == null) {
        return pipeline.run();
      }
      JavaSparkContext application = requireNonNull(context);
      String address = cluster.address();
      String job = "the job of the Spark application " + application.sc().applicationId();
      // Executors go on without their master. The list of executors includes the driver.
      BooleanSupplier answers =
          () ->
              address.isEmpty()
                  || application.sc().statusTracker().getExecutorInfos().length > 1
                  || ClusterInfo.isReachable(address);
      try {
        return new ClusterWatchdog(answers, ClusterWatchdog.PATIENCE)
            .await(job, () -> finish(pipeline, application, job));
      } finally {
        if (!application.sc().isStopped()) {
          application.cancelAllJobs();
        }
      }
    }

    private static PipelineResult finish(
        Pipeline pipeline, JavaSparkContext application, String job) {
      try {
        PipelineResult result = pipeline.run();
        result.waitUntilFinish();
        return result;
      } catch (RuntimeException e) {
        if (TidemarkException.explain(e).code() != ErrorCode.INTERNAL) {
          throw e;
        }
        String why = ClusterJobException.reason(e);
        boolean stopped =
            application.sc().isStopped()
                || why.matches(".*(Job \\d+ cancelled|Master removed our application).*");
        throw ClusterJobException.ended(stopped ? Status.FINAL : Status.REPEATABLE, job, why, e);
      }
    }

    @Override
    public void close() {
      if (context != null) {
        SparkContextFactory.clearProvidedSparkContext();
        context.close();
      }
    }
  }
}
