package dev.tidemark.engine.job;

import dev.tidemark.engine.job.JobStatusStore.WorkerStatus;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The progress listener of a remote worker. It stores progress in state for the launcher. */
public final class RemoteProgressPublisher implements ProgressListener {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** After a failed post, the next post waits this many times as long as the failed post took. */
  private static final int BACK_OFF = 10;

  private final JobStatusStore statusStore;
  private final Map<String, Long> rows = new HashMap<>();
  private final Map<String, Long> expected = new HashMap<>();
  private final List<Problem> warnings = new ArrayList<>();
  private int splits;
  private @Nullable String publishing;
  private long nextPost = System.nanoTime();
  private boolean lastPostFailed;
  private volatile boolean cancelled;

  public RemoteProgressPublisher(JobStatusStore statusStore) {
    this.statusStore = statusStore;
  }

  @Override
  public synchronized void warn(Problem warning) {
    warnings.add(warning);
    post();
  }

  @Override
  public synchronized void rowsExpected(String entity, long count) {
    expected.put(entity, count);
    post();
  }

  @Override
  public synchronized void rowsRead(String entity, long count) {
    rows.merge(entity, count, Long::sum);
    if (isDue()) {
      post();
    }
  }

  @Override
  public synchronized void splitsRead(String worker, int count) {
    splits += count;
    if (!lastPostFailed || isDue()) {
      post();
    }
  }

  @Override
  public synchronized void publishing(String sink) {
    publishing = sink;
    post();
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  private boolean isDue() {
    return System.nanoTime() - nextPost >= 0;
  }

  private void post() {
    long began = System.nanoTime();
    try {
      cancelled =
          statusStore.post(
              WorkerEnvironment.processName(),
              new WorkerStatus(rows, expected, warnings, splits, publishing));
      lastPostFailed = false;
    } catch (TidemarkException e) {
      lastPostFailed = true;
      // No result depends on progress. If the store stays unavailable, the commit fails.
      System.getLogger(RemoteProgressPublisher.class.getName())
          .log(System.Logger.Level.INFO, "progress was not posted", e);
    }
    // If the store does not answer, each post blocks the read until its timeout, so post less
    // often.
    long ended = System.nanoTime();
    nextPost = ended + PAUSE.toNanos() + (lastPostFailed ? BACK_OFF * (ended - began) : 0);
  }
}
