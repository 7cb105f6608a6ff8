package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.StateStore;
import org.jspecify.annotations.Nullable;

/** Removes what a flow's jobs have staged and not published. The caller holds the flow's leases. */
record StagingCleaner(
    Backends backends, ProgressListener listener, Flow flow, ScratchFolder scratch) {
  /** Removes what failed attempts left. Skipped if another run may own the staged rows. */
  void cleanUp(@Nullable JobFailure failure, int committedSlices) {
    ErrorCode code = failure == null ? null : failure.problem().code();
    if ((failure == null && committedSlices == 0)
        || code == ErrorCode.OVERTAKEN
        || code == ErrorCode.UNAVAILABLE) {
      return;
    }
    try (StateStore store = backends.state()) {
      if (flow.keys().stream().allMatch(key -> store.read(key).intent() == null)) {
        removeStaging();
      }
    } catch (FailureContext.Failure | TidemarkException e) {
      // The next run cleans up too. This failure must not hide the result of the run.
      System.getLogger(StagingCleaner.class.getName())
          .log(System.Logger.Level.INFO, "removing staged rows failed", e);
    }
  }

  void removeStaging() {
    flow.outputs()
        .forEach(
            output -> Retries.withSink(backends, listener, output.write(), Sink::removeStaging));
    removeScratch();
  }

  void removeScratch() {
    if (flow.needsWholeSlices() && !flow.isExternal()) {
      Retries.run(listener, () -> scratch.delete(name -> true));
    }
    try (StateStore store = backends.state()) {
      store.deleteNotes(flow.mainKey());
    }
  }
}
