package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.progress.ProgressListener;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a job writes to one sink.
 *
 * @param publishesWithoutRows whether the sink publishes even if it gets no rows
 */
public record SinkPlan(
    FlowOutput output, SinkLoad load, boolean publishesWithoutRows, @Nullable ChangeFeed feed)
    implements Serializable {
  public String key() {
    return output.key();
  }

  public void createStage(Backends backends, ProgressListener listener) {
    Retries.withSink(backends, listener, output.write(), sink -> sink.prepare(load));
  }
}
