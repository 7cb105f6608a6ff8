package dev.tidemark.pipelines.read;

import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.SourceFolder;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobMonitor;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.ReadPlan;
import java.util.Optional;

/** Reads splits, and tries one again from its start after a transient failure. */
public record SplitLoader(Job job, JobPlan plan) {
  /** Ends a read whose slice can no longer be committed. */
  private static final class SliceFailed extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** The split's result, which may be a failure; nothing if an earlier failure has made it moot. */
  public Optional<StagedSplit> read(JobPlan.Split split) {
    JobMonitor monitor = job.monitor();
    try {
      job.site().requireShared();
      FailureContext source = FailureContext.of(plan.reading(split.entity()).input().read());
      StagedSplit staged =
          Retries.get(monitor.observer(), () -> source.get(() -> attempt(split, monitor)));
      monitor.observer().splitsRead(JobMonitor.worker(), 1);
      return Optional.of(staged);
    } catch (SliceFailed moot) {
      return Optional.empty();
    } catch (RuntimeException | OutOfMemoryError e) {
      monitor.failed(split.slice());
      return Optional.of(StagedSplit.failed(plan, split.number(), split.slice(), e));
    }
  }

  private StagedSplit attempt(JobPlan.Split split, JobMonitor monitor) {
    ReadPlan reading = plan.reading(split.entity());
    while (true) {
      requireWanted(split, monitor);
      OutOfMemoryExplainer heap = new OutOfMemoryExplainer(reading.layout().scanned());
      try (Source source = job.backends().source(reading.input().read());
          SplitAttempt attempt = new SplitAttempt(job, plan, split)) {
        ReadPlan.Ending ending =
            reading.read(
                source,
                split.slice(),
                split.where(),
                (batch, file) -> {
                  requireWanted(split, monitor);
                  heap.pass(batch, () -> attempt.accept(batch, file));
                });
        heap.endSource();
        return attempt.finish(ending);
      } catch (OutOfMemoryError e) {
        throw heap.explain(e);
      } catch (SourceFolder.FileChanged e) {
        // Staged rows cannot be taken back. The next attempt leaves that file out, and reports it.
        System.getLogger(SplitLoader.class.getName())
            .log(System.Logger.Level.INFO, "a split starts again", e);
      }
    }
  }

  private static void requireWanted(JobPlan.Split split, JobMonitor monitor) {
    monitor.requireNotCancelled();
    if (monitor.isDoomed(split.slice())) {
      throw new SliceFailed();
    }
  }
}
