package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.SinkLoad;
import java.io.Serializable;

/**
 * A sink's part in a job.
 *
 * @param publishesWithoutRows whether it publishes even if there are no rows for it
 */
public record SinkPlan(FlowOutput output, SinkLoad load, boolean publishesWithoutRows)
    implements Serializable {
  public String key() {
    return output.key();
  }
}
