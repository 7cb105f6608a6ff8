package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.run.JobSteps;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.util.SerializableUtils;

/**
 * Lets a transform find the {@link JobSteps} of its job. A transform cannot hold the steps
 * directly, because a runner serializes every transform, even for threads in the same process.
 */
public final class JobHandle implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1;

  /** A remote worker is not told when a job ends, so it keeps only this many recent jobs. */
  private static final int REMOTE_JOBS_KEPT = 16;

  private static final Map<String, JobSteps> IN_PROCESS = new ConcurrentHashMap<>();
  private static final Map<String, JobSteps> REMOTE = new LinkedHashMap<>();

  private final String id = UUID.randomUUID().toString();

  /** A runner copies each transform many times, which is quicker with bytes than with objects. */
  private final byte[] serializedJob;

  /** A handle whose workers are in other processes. */
  public JobHandle(Job job) {
    this(SerializableUtils.serializeToByteArray(job));
  }

  private JobHandle(byte[] serializedJob) {
    this.serializedJob = serializedJob;
  }

  /** A handle that gives this process's threads the launcher's steps, until it is closed. */
  public static JobHandle inProcess(JobSteps steps) {
    JobHandle handle = new JobHandle(steps.job());
    IN_PROCESS.put(handle.id, steps);
    return handle;
  }

  /** The same for the direct runner, whose workers can never need a copy of the job. */
  public static JobHandle onThreads(JobSteps steps) {
    JobHandle handle = none();
    IN_PROCESS.put(handle.id, steps);
    return handle;
  }

  /** A handle of no job. */
  static JobHandle none() {
    return new JobHandle(new byte[0]);
  }

  JobSteps steps() {
    JobSteps local = IN_PROCESS.get(id);
    if (local != null) {
      return local;
    }
    synchronized (REMOTE) {
      if (!REMOTE.containsKey(id) && REMOTE.size() >= REMOTE_JOBS_KEPT) {
        REMOTE.remove(REMOTE.keySet().iterator().next());
      }
      return REMOTE.computeIfAbsent(
          id,
          absent ->
              JobSteps.onRemoteWorker(
                  (Job) SerializableUtils.deserializeFromByteArray(serializedJob, "a job")));
    }
  }

  @Override
  public void close() {
    IN_PROCESS.remove(id);
    synchronized (REMOTE) {
      REMOTE.remove(id);
    }
  }
}
