package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.pipelines.flow.FlowOutput;
import java.io.Serializable;

/**
 * A sink's part in a job.
 *
 * @param due whether it publishes even if there are no rows for it
 */
public record SinkPlan(FlowOutput output, SinkLoad load, boolean due) implements Serializable {
  public String key() {
    return output.key();
  }
}
