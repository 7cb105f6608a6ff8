package dev.tidemark.pipelines.transform;

import dev.tidemark.pipelines.job.Job;
import java.io.Serializable;
import org.apache.beam.sdk.util.SerializableUtils;
import org.jspecify.annotations.Nullable;

/**
 * A job that is serialised once, and read back only by a step that runs. A runner copies each step
 * many times as it builds the graph, and again for each bundle.
 */
final class JobHandle implements Serializable {
  private static final long serialVersionUID = 1;

  private final byte[] bytes;
  private transient @Nullable Job job;

  JobHandle(Job job) {
    bytes = SerializableUtils.serializeToByteArray(job);
  }

  synchronized Job get() {
    if (job == null) {
      job = (Job) SerializableUtils.deserializeFromByteArray(bytes, "a job");
    }
    return job;
  }
}
