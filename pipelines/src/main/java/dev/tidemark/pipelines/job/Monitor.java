package dev.tidemark.pipelines.job;

import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the steps of one job share within a JVM. In the launcher's own, it leads straight to the
 * observer; in any other, through the state store. No result may depend on it.
 */
public final class Monitor implements AutoCloseable {
  private static final int JOBS_KEPT = 16;
  private static final Map<String, Monitor> BY_JOB = new LinkedHashMap<>();

  private final String job;
  private final Observer observer;
  private final AtomicInteger firstFailedSlice = new AtomicInteger(Integer.MAX_VALUE);

  private Monitor(String job, Observer observer) {
    this.job = job;
    this.observer = observer;
  }

  public static synchronized Monitor attach(Job job, Observer observer) {
    Monitor monitor = new Monitor(job.id(), observer);
    BY_JOB.put(job.id(), monitor);
    return monitor;
  }

  static synchronized Monitor of(Job job) {
    // A worker is not told when a job has ended.
    if (!BY_JOB.containsKey(job.id()) && BY_JOB.size() >= JOBS_KEPT) {
      BY_JOB.remove(BY_JOB.keySet().iterator().next());
    }
    return BY_JOB.computeIfAbsent(
        job.id(),
        id -> new Monitor(id, job.site().attached() ? new Relay(job.notes()) : new Observer() {}));
  }

  /** This JVM, as its process and machine. */
  public static String worker() {
    return ManagementFactory.getRuntimeMXBean().getName();
  }

  public Observer observer() {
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
    synchronized (Monitor.class) {
      BY_JOB.remove(job);
    }
  }
}
