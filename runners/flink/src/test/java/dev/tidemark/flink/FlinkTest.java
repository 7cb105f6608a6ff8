package dev.tidemark.flink;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.RunnerSuite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class FlinkTest extends RunnerSuite {
  @Override
  protected RunnerAdapter runner() {
    return new FlinkRunnerAdapter();
  }

  /** Random keys would pass this once in 65 times. */
  @Test
  void sixSplitsAreReadInSixSlots() {
    read("partitions: 6, sync: {mode: incremental, cursor: ts}");
    edit("connections.yml", "src: {", "src: {max_concurrency: 6, ");
    fill(60, "'2024-01-01'");
    Set<String> slots = ConcurrentHashMap.newKeySet();
    FaultInjector reads = new FaultInjector();
    for (int split = 1; split <= 6; split++) {
      reads.before("read src", split, () -> slots.add(Thread.currentThread().getName()));
    }

    tidemark(reads, "run", "--", "--parallelism=6").succeeds();

    assertThat(slots, hasSize(6));
    assertMirrored();
  }

  @Test
  void aClusterIsCheckedBeforeAnythingIsSubmitted() throws IOException {
    tidemark("run", "--", "--flinkMaster=127.0.0.1:" + Ports.free())
        .fails(1, "TM216", "cannot reach the cluster", "--flinkMaster");
    tidemark("run", "--", "--useDataStreamForBatch")
        .fails(2, "sets --useDataStreamForBatch itself");
    tidemark("run", "--detach").fails(2, "an embedded Flink cannot be detached");
    try (ServerSocket master = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      tidemark("run", "--", "--flinkMaster=127.0.0.1:" + master.getLocalPort())
          .fails(2, "--tempLocation", "the state is a file");
    }
  }

  @Test
  void aSlowSplitHoldsUpNoOther() {
    assertThatASlowSplitHoldsUpNoOther();
  }
}
