package dev.tidemark.engine.run;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the progress of a flow that was started early, so that a listener hears of one flow
 * after another. Warnings are passed on at once, since they may explain why the run is waiting.
 */
final class DeferredProgress implements ProgressListener {
  private final ProgressListener listener;
  private @Nullable List<Runnable> held = new ArrayList<>();

  DeferredProgress(ProgressListener listener) {
    this.listener = listener;
  }

  /** Passes on what was held back, and all later progress as it comes. */
  synchronized void release() {
    if (held != null) {
      held.forEach(Runnable::run);
    }
    held = null;
  }

  private synchronized void send(Runnable event) {
    if (held == null) {
      event.run();
    } else {
      held.add(event);
    }
  }

  @Override
  public void rowsExpected(String entity, long rows) {
    send(() -> listener.rowsExpected(entity, rows));
  }

  @Override
  public void rowsRead(String entity, long rows) {
    send(() -> listener.rowsRead(entity, rows));
  }

  @Override
  public void splitsRead(String worker, int splits) {
    send(() -> listener.splitsRead(worker, splits));
  }

  @Override
  public void publishing(String sink) {
    send(() -> listener.publishing(sink));
  }

  @Override
  public void warn(Problem warning) {
    listener.warn(warning);
  }

  @Override
  public boolean isCancelled() {
    return listener.isCancelled();
  }
}
