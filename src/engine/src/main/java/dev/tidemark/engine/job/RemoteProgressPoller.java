package dev.tidemark.engine.job;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.job.JobStatusStore.WorkerStatus;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Runs in the launcher, and polls the progress that each {@link RemoteProgressPublisher} stores. It
 * also stores a request to stop, and warns when the workers report nothing for a long time.
 */
public final class RemoteProgressPoller implements AutoCloseable {
  private static final WorkerStatus NO_PROGRESS =
      new WorkerStatus(Map.of(), Map.of(), List.of(), 0, null);

  /** How long workers may be silent after they began. A large merge reports no progress. */
  private static final Duration LONG_STEP = Duration.ofMinutes(10);

  private final String jobId;
  private final JobStatusStore statusStore;
  private final ProgressListener listener;
  private final Map<String, WorkerStatus> lastStatus = new HashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> polling;
  private long lastProgressNanos = System.nanoTime();
  private Duration nextWarning;

  /** {@code startupTime} is how long the workers may take to start before there is a warning. */
  public RemoteProgressPoller(Job job, ProgressListener listener, Duration startupTime) {
    jobId = job.id();
    nextWarning = startupTime;
    statusStore = job.statusStore();
    this.listener = listener;
    polling = timer.scheduleWithFixedDelay(this::poll, 1, 1, TimeUnit.SECONDS);
  }

  private synchronized void poll() {
    try {
      if (listener.isCancelled()) {
        statusStore.stop();
      }
      statusStore.progress().forEach(this::forward);
    } catch (TidemarkException e) {
      System.getLogger(RemoteProgressPoller.class.getName())
          .log(System.Logger.Level.INFO, "progress was not read", e);
    }
    warnOfSilence();
  }

  private void warnOfSilence() {
    if (System.nanoTime() - lastProgressNanos >= nextWarning.toNanos()) {
      String silence = lastStatus.isEmpty() ? "begun it after " : "reported progress for ";
      listener.warn(
          new Problem(
              ErrorCode.WAITING,
              "the job "
                  + jobId
                  + " is waiting for the cluster: no worker has "
                  + silence
                  + nextWarning.toSeconds()
                  + " s",
              "none is needed if the workers are starting or are in a long step; otherwise check in"
                  + " the runner's console that enough workers are up and free"));
      nextWarning = nextWarning.multipliedBy(2);
    }
  }

  private void forward(String worker, WorkerStatus now) {
    WorkerStatus before = requireNonNullElse(lastStatus.put(worker, now), NO_PROGRESS);
    if (!now.equals(before)) {
      lastProgressNanos = System.nanoTime();
      nextWarning = LONG_STEP;
    }
    now.warnings().forEach(listener::warn);
    if (before.expected().size() < now.expected().size()) {
      now.expected().forEach(listener::rowsExpected);
    }
    if (now.splits() > before.splits()) {
      listener.splitsRead(worker, now.splits() - before.splits());
    }
    now.rows()
        .forEach(
            (entity, rows) ->
                listener.rowsRead(entity, rows - before.rows().getOrDefault(entity, 0L)));
    if (now.publishing() != null && !now.publishing().equals(before.publishing())) {
      listener.publishing(now.publishing());
    }
  }

  @Override
  public void close() {
    polling.cancel(false);
    timer.shutdown();
    poll();
  }
}
