package dev.tidemark.cli.metrics;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.log.ChangeLogAdmin;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.RunHistory;
import dev.tidemark.state.RunRecord;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Updates the metrics after each run, and gives them to a file, to a port, or to both. */
public final class MetricsPublisher implements AutoCloseable {
  private static final int RUNS_RECALLED = 200;

  /** Asking a server about its log costs as much as a run with nothing new. */
  private static final Duration LOG_CHECK_INTERVAL = Duration.ofSeconds(15);

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final @Nullable Path file;
  private final @Nullable MetricsServer server;
  private final Consumer<Problem> warn;
  private @Nullable EntityMetrics metrics;
  private Instant nextLogCheck = Instant.MIN;
  private boolean hasWarned;

  /** Throws if the file cannot be written, or the port is taken. */
  public MetricsPublisher(
      @Nullable Path file, @Nullable InetSocketAddress address, Consumer<Problem> warn) {
    this.file = file == null ? null : file.toAbsolutePath();
    this.warn = warn;
    if (this.file != null
        && (Files.isDirectory(this.file) || !Files.isWritable(this.file.resolveSibling(".")))) {
      throw TidemarkException.usage(
          "cannot write the metrics to " + file,
          "give --metrics-file a file in a folder that exists, and that you may write in");
    }
    server = address == null ? null : new MetricsServer(address, registry);
  }

  public void runEnded(LoadedProject project, Backends backends, RunRecord run) {
    EntityMetrics known = metrics == null ? start(backends) : metrics;
    known.add(run, project.spec().flows());
    if (Instant.now().isAfter(nextLogCheck)) {
      nextLogCheck = Instant.now().plus(LOG_CHECK_INTERVAL);
      ChangeLogAdmin admin =
          new ChangeLogAdmin(project.spec(), backends, new ProgressListener() {});
      // The run has already reported a server that is down.
      new ProblemCollector().check(() -> admin.retainedBytes().forEach(known::setRetainedBytes));
    }
    Set<String> entities = new HashSet<>();
    project.spec().flows().forEach(flow -> entities.addAll(flow.keys()));
    project.index().expansion().failures().forEach(failure -> entities.add(failure.key()));
    known.retain(entities);
    writeFile();
  }

  private EntityMetrics start(Backends backends) {
    EntityMetrics started = new EntityMetrics(backends.project());
    new ProblemCollector()
        .check(
            () ->
                backends
                    .askState(store -> new RunHistory(store).latest(RUNS_RECALLED))
                    .forEach(started::recall));
    registry.register(started);
    metrics = started;
    return started;
  }

  /** The file is replaced in one step, so that a collector never reads half of it. */
  public void writeFile() {
    if (file == null) {
      return;
    }
    Path partial =
        file.resolveSibling("." + file.getFileName() + "." + ProcessHandle.current().pid());
    try {
      try (OutputStream out = Files.newOutputStream(partial)) {
        PrometheusTextFormatWriter.create().write(out, registry.scrape());
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      hasWarned = false;
    } catch (IOException e) {
      if (!hasWarned) {
        warn.accept(
            new Problem(
                ErrorCode.NOT_NOTIFIED,
                "the metrics were not written: " + Problem.reason(e),
                "check the folder of --metrics-file"));
      }
      hasWarned = true;
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    }
  }
}
