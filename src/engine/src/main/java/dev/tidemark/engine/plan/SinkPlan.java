package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.SinkLoad;
import java.io.Serializable;

/**
 * What a job writes to one sink.
 *
 * @param publishesWithoutRows whether the sink publishes even if it gets no rows
 */
public record SinkPlan(FlowOutput output, SinkLoad load, boolean publishesWithoutRows)
    implements Serializable {
  public String key() {
    return output.key();
  }
}
