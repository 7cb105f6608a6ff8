package dev.tidemark.flink;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.cli.RunnerSuite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class FlinkTest extends RunnerSuite {
  @Override
  protected RunnerAdapter runner() {
    return new FlinkRunnerAdapter();
  }

  @Test
  void aClusterIsCheckedBeforeAnythingIsSubmitted() throws IOException {
    tidemark("run", "--", "--flinkMaster=127.0.0.1:" + Ports.free())
        .fails(1, "TM216", "cannot reach the cluster", "--flinkMaster");
    tidemark("run", "--", "--useDataStreamForBatch")
        .fails(2, "sets --useDataStreamForBatch itself");
    try (ServerSocket master = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      tidemark("run", "--", "--flinkMaster=127.0.0.1:" + master.getLocalPort())
          .fails(2, "--tempLocation", "the state is a file");
    }
  }
}
