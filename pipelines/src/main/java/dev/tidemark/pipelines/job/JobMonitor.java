package dev.tidemark.pipelines.job;

import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the steps of one job share within a JVM. In the launcher's own, it leads straight to the
 * observer; in any other, through the state store. No result may depend on it.
 */
public final class JobMonitor implements AutoCloseable {
  private static final int JOBS_KEPT = 16;
  private static final Map<String, JobMonitor> BY_JOB = new LinkedHashMap<>();

  private final String job;
  private final ProgressListener observer;
  private final AtomicInteger firstFailedSlice = new AtomicInteger(Integer.MAX_VALUE);

  private JobMonitor(String job, ProgressListener observer) {
    this.job = job;
    this.observer = observer;
  }

  public static synchronized JobMonitor attach(Job job, ProgressListener observer) {
    JobMonitor monitor = new JobMonitor(job.id(), observer);
    BY_JOB.put(job.id(), monitor);
    return monitor;
  }

  static synchronized JobMonitor of(Job job) {
    // A worker is not told when a job has ended.
    if (!BY_JOB.containsKey(job.id()) && BY_JOB.size() >= JOBS_KEPT) {
      BY_JOB.remove(BY_JOB.keySet().iterator().next());
    }
    return BY_JOB.computeIfAbsent(
        job.id(),
        id ->
            new JobMonitor(
                id,
                job.site().attached()
                    ? new RemoteProgressPublisher(job.notes())
                    : new ProgressListener() {}));
  }

  /** This JVM, as its process and machine. */
  public static String worker() {
    return ManagementFactory.getRuntimeMXBean().getName();
  }

  public ProgressListener observer() {
    return observer;
  }

  public void failed(int slice) {
    firstFailedSlice.accumulateAndGet(slice, Math::min);
  }

  /** Whether a slice can no longer be committed, so that reading on would be wasted. */
  public boolean isDoomed(int slice) {
    return slice >= firstFailedSlice.get();
  }

  public void requireNotCancelled() {
    observer.requireNotCancelled();
  }

  @Override
  public void close() {
    synchronized (JobMonitor.class) {
      BY_JOB.remove(job);
    }
  }
}
