package dev.tidemark.engine.read;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reads and stages the splits of a job, and starts a split again after a transient failure. */
public final class SplitLoader {
  /** Ends a read whose slice can no longer be committed. */
  private static final class SliceFailed extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Job job;
  private final ProgressListener listener;

  /**
   * By plan, because a restarted job plans again. Only an optimization: other workers do not see
   * these values, and no result depends on them.
   */
  private final Map<String, Integer> firstFailedSlice = new ConcurrentHashMap<>();

  private volatile boolean isStopped;

  public SplitLoader(Job job, ProgressListener listener) {
    this.job = job;
    this.listener = listener;
  }

  /**
   * The split's result, which may be a failure. Empty if its slice or an earlier one has failed.
   */
  public Optional<StagedSplit> load(JobPlan plan, JobPlan.Split split) {
    try {
      job.environment().requireMounts();
      ReadSpec read = plan.readPlan(split.entity()).input().read();
      StagedSplit staged =
          Retries.get(listener, FailureContext.of(read), () -> attempt(plan, split, read));
      listener.splitsRead(WorkerEnvironment.processName(), 1);
      return Optional.of(staged);
    } catch (SliceFailed e) {
      return Optional.empty();
    } catch (RuntimeException | OutOfMemoryError e) {
      WorkerEnvironment.requireNotInterrupted();
      firstFailedSlice.merge(plan.id(), split.slice(), Math::min);
      return Optional.of(StagedSplit.failed(plan, split.number(), split.slice(), e));
    }
  }

  /** Ends the splits that are being read, and skips the rest. */
  public void stop() {
    isStopped = true;
  }

  private StagedSplit attempt(JobPlan plan, JobPlan.Split split, ReadSpec read) {
    while (true) {
      requireWanted(plan, split);
      try (Source source = job.backends().source(read);
          SplitAttempt attempt = new SplitAttempt(job, plan, split, listener)) {
        return attempt.run(source, () -> requireWanted(plan, split));
      } catch (SourceFolder.FileChanged e) {
        // Staged rows cannot be removed, so start again. The next attempt skips and reports the
        // file.
        System.getLogger(SplitLoader.class.getName())
            .log(System.Logger.Level.INFO, "a split starts again", e);
      }
    }
  }

  private void requireWanted(JobPlan plan, JobPlan.Split split) {
    listener.requireNotCancelled();
    if (isStopped || split.slice() >= firstFailedSlice.getOrDefault(plan.id(), Integer.MAX_VALUE)) {
      throw new SliceFailed();
    }
  }
}
