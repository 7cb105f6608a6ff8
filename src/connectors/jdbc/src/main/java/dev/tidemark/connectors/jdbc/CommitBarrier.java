package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the commit of each shard until all shards have written their rows, or one has failed.
 */
final class CommitBarrier {
  /** A server ends the transaction of a writer that is silent for long. */
  private static final long KEEP_ALIVE_MILLIS = 5000;

  private final Set<Integer> writing;
  private boolean isBroken;
  private @Nullable Throwable firstFailure;

  CommitBarrier(List<Integer> shards) {
    writing = new HashSet<>(shards);
  }

  /** Returns when the shard may commit, and throws if it must roll back. */
  void await(int shard, JdbcSession session) {
    leave(shard, null);
    while (!awaitOthers()) {
      session.value("SELECT 1");
    }
  }

  private synchronized boolean awaitOthers() {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(KEEP_ALIVE_MILLIS);
    try {
      while (!writing.isEmpty() && !isBroken && System.nanoTime() < deadline) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TidemarkException(Problem.CANCELLED).because(e);
    }
    if (isBroken) {
      throw new CancellationException("another shard has failed");
    }
    return writing.isEmpty();
  }

  /** A failure stops the other shards, unless all of them were already allowed to commit. */
  synchronized void leave(int shard, @Nullable Throwable failure) {
    if (failure != null) {
      isBroken |= !writing.isEmpty();
      firstFailure = requireNonNullElse(firstFailure, failure);
    }
    writing.remove(shard);
    notifyAll();
  }

  synchronized @Nullable Throwable firstFailure() {
    return firstFailure;
  }
}
