package dev.tidemark.engine.job;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The observer of a remote worker. It posts what it hears for the launcher, now and then. */
public final class RemoteProgressPublisher implements ProgressListener {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** After a failed post, progress waits this many times as long as that post took. */
  private static final int BACK_OFF = 10;

  /** All that one worker has to say of a job so far. The maps are by entity. */
  record Status(
      Map<String, Long> rows,
      Map<String, Long> expected,
      List<Problem> warnings,
      int splits,
      @Nullable String publishing) {}

  private final JobStatusStore notes;
  private final Map<String, Long> rows = new HashMap<>();
  private final Map<String, Long> expected = new HashMap<>();
  private final List<Problem> warnings = new ArrayList<>();
  private int splits;
  private @Nullable String publishing;
  private long nextPost = System.nanoTime();
  private boolean refused;
  private volatile boolean cancelled;

  public RemoteProgressPublisher(JobStatusStore notes) {
    this.notes = notes;
  }

  @Override
  public synchronized void warn(Problem warning) {
    warnings.add(warning);
    post();
  }

  @Override
  public synchronized void rowsExpected(String entity, long more) {
    expected.put(entity, more);
    post();
  }

  @Override
  public synchronized void rowsRead(String entity, long more) {
    rows.merge(entity, more, Long::sum);
    if (isDue()) {
      post();
    }
  }

  @Override
  public synchronized void splitsRead(String worker, int more) {
    splits += more;
    if (!refused || isDue()) {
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
          notes.post(
              WorkerEnvironment.processName(),
              new Status(rows, expected, warnings, splits, publishing));
      refused = false;
    } catch (TidemarkException e) {
      refused = true;
      // No result depends on progress, and a store that stays away fails the commit.
      System.getLogger(RemoteProgressPublisher.class.getName())
          .log(System.Logger.Level.INFO, "progress was not posted", e);
    }
    // A silent store fails each post only after its timeout, during which no row is read.
    long ended = System.nanoTime();
    nextPost = ended + PAUSE.toNanos() + (refused ? BACK_OFF * (ended - began) : 0);
  }
}
