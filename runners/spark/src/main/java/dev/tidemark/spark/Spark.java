package dev.tidemark.spark;

import dev.tidemark.pipelines.run.BeamArguments;
import dev.tidemark.pipelines.run.Cluster;
import dev.tidemark.pipelines.run.Runner;
import java.util.List;
import java.util.Optional;
import org.apache.beam.runners.spark.SparkPipelineOptions;
import org.apache.beam.runners.spark.SparkRunner;
import org.apache.beam.runners.spark.translation.SparkContextFactory;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** All the jobs of a run share one Spark application, so executors start once. */
final class Spark implements Runner {
  private static final String MASTER = "spark.master";
  private static final String PARALLELISM = "spark.default.parallelism";
  private static final String STANDALONE = "spark://";

  @Override
  public String name() {
    return "spark";
  }

  @Override
  public Engine open(List<String> given, int threads) {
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
      Cluster.requireReachable(address, arguments.has("sparkMaster") ? "sparkMaster" : "master");
    }
    Optional.ofNullable(options.getFilesToStage())
        .or(() -> BeamArguments.jarOf(Spark.class).map(List::of))
        .ifPresent(jars -> conf.setIfMissing("spark.jars", String.join(",", jars)));
    return new Application(
        arguments,
        conf,
        new Cluster(address, options.getTempLocation(), Cluster.Sharing.FOLDERS, true));
  }

  private static final class Application implements Engine {
    private final BeamArguments arguments;
    private final SparkConf conf;
    private final @Nullable Cluster cluster;
    private @Nullable JavaSparkContext context;

    Application(BeamArguments arguments, SparkConf conf, @Nullable Cluster cluster) {
      this.arguments = arguments;
      this.conf = conf;
      this.cluster = cluster;
    }

    @Override
    public int workers() {
      return conf.getInt(PARALLELISM, 1);
    }

    @Override
    public Optional<Cluster> cluster() {
      return Optional.ofNullable(cluster);
    }

    @Override
    public Optional<String> tempLocation() {
      return arguments.tempLocation();
    }

    @Override
    public PipelineOptions options() {
      if (context == null) {
        context = new JavaSparkContext(conf);
        SparkContextFactory.setProvidedSparkContext(context);
      }
      SparkPipelineOptions options = arguments.parse(SparkPipelineOptions.class);
      options.setRunner(SparkRunner.class);
      options.setUsesProvidedSparkContext(true);
      options.setSparkMaster(conf.get(MASTER));
      return options;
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
