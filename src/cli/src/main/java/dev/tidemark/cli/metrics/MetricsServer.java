package dev.tidemark.cli.metrics;

import com.sun.net.httpserver.HttpServer;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import io.prometheus.metrics.exporter.httpserver.HealthyHandler;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves {@code /metrics}, and {@code /healthz}, which says only that the process is up. */
final class MetricsServer implements AutoCloseable {
  /** A client that stalls holds one thread, and must not keep the health check from its answer. */
  private static final int THREADS = 4;

  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  MetricsServer(InetSocketAddress address, PrometheusRegistry registry) {
    try {
      server = HttpServer.create(address, 0);
    } catch (IOException e) {
      throw TidemarkException.usage(
              "cannot serve metrics at "
                  + address.getHostString()
                  + ":"
                  + address.getPort()
                  + ": "
                  + Problem.reason(e),
              "choose a free --metrics-port, and a --metrics-host that is an address of this"
                  + " machine")
          .because(e);
    }
    server.createContext("/metrics", new MetricsHandler(registry));
    server.createContext("/healthz", new HealthyHandler());
    server.setExecutor(threads);
    server.start();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
