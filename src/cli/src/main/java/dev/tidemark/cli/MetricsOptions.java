package dev.tidemark.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.cli.metrics.MetricsPublisher;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.spi.problem.TidemarkException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code run} that ask for Prometheus metrics. */
final class MetricsOptions {
  private static final int HIGHEST_PORT = 65_535;

  @Option(
      names = "--metrics-file",
      order = 31,
      paramLabel = "FILE",
      description = "Writes Prometheus metrics to this file after each run.")
  @Nullable Path file;

  @Option(
      names = "--metrics-port",
      order = 32,
      paramLabel = "N",
      description = "Serves /metrics and /healthz on this port.")
  @Nullable Integer port;

  @Option(
      names = "--metrics-host",
      order = 33,
      paramLabel = "ADDRESS",
      description = "The address of that port; 127.0.0.1 if absent.")
  @Nullable String host;

  boolean isGiven() {
    return file != null || port != null;
  }

  /** Null if no metrics are asked for. */
  @Nullable MetricsPublisher open(Terminal terminal) {
    if (port == null ? host != null : port < 1 || port > HIGHEST_PORT) {
      throw TidemarkException.usage(
          "the metrics have no port that can be used",
          "give --metrics-port a number from 1 to 65535");
    }
    InetSocketAddress address =
        port == null ? null : new InetSocketAddress(requireNonNullElse(host, "127.0.0.1"), port);
    return isGiven() ? new MetricsPublisher(file, address, terminal::report) : null;
  }
}
