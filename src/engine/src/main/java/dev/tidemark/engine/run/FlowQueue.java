package dev.tidemark.engine.run;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the flows of a run in their order, and starts the next flows early on threads of their own.
 * A project of many small tables then plans several at once, and loads them in a few pipelines.
 *
 * <p>The result is that of running one flow after another. Sinks publish in the order of the flows,
 * and a flow is not started early if it could read what an unfinished flow writes.
 */
public final class FlowQueue implements AutoCloseable {
  private static final int MAX_STARTED = 64;

  /** Planning mostly waits for servers, so it uses this many threads even on fewer cores. */
  private static final int MIN_PLANNERS = 4;

  private record StartedFlow(
      JobTurns.Turn turn, DeferredProgress progress, CompletableFuture<FlowOutcome> outcome) {}

  private final FlowLauncher launcher;
  private final List<Flow> flows;
  private final RunOptions options;
  private final List<Optional<FlowFootprint>> footprints;
  private final JobTurns turns;
  private final Map<Integer, StartedFlow> started = new HashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(work -> new Thread(work, "tidemark-flow"));

  /** The flow whose outcome is due, and the first flow after it that may not have been started. */
  private int current = -1;

  private int next;
  private boolean isStopped;

  /** With {@code overlaps} false, each flow starts only when it is asked for. */
  public FlowQueue(FlowLauncher launcher, List<Flow> flows, RunOptions options, boolean overlaps) {
    this.launcher = launcher;
    this.flows = flows;
    this.options = options;
    JobExecutor executor = launcher.executor();
    boolean mayOverlap =
        overlaps
            && flows.size() > 1
            && executor.overlapsJobs()
            && executor.cluster().isEmpty()
            && executor.workers() > 1;
    footprints =
        flows.stream()
            .map(
                flow ->
                    mayOverlap
                        ? FlowFootprint.of(flow, launcher.backends())
                        : Optional.<FlowFootprint>empty())
            .toList();
    turns = new JobTurns(executor, this::startMore);
  }

  /**
   * Returns the outcome of the next flow, once it has ended.
   *
   * @param progress is told of each commit of a backfill
   */
  public FlowOutcome runNext(Consumer<FlowOutcome> progress) {
    int index = advance();
    for (StartedFlow early = startedFlow(index); early != null; early = startedFlow(index)) {
      early.progress().release();
      FlowOutcome outcome = join(early);
      if (!early.turn().isPostponed()) {
        return outcome;
      }
      restartPostponed();
    }
    return launcher.run(flows.get(index), options, progress);
  }

  /** Starts no further flow, and returns the outcome of the next one if it had begun to load. */
  public Optional<FlowOutcome> skipNext() {
    stop();
    return Optional.ofNullable(startedFlow(advance()))
        .flatMap(early -> Optional.of(join(early)).filter(outcome -> !early.turn().isPostponed()));
  }

  private synchronized int advance() {
    started.remove(current++);
    next = Math.max(next, current);
    startMore();
    return current;
  }

  private synchronized @Nullable StartedFlow startedFlow(int index) {
    return started.get(index);
  }

  /** A flow that cannot be started here holds up all later flows, until its caller has run it. */
  private synchronized void startMore() {
    for (; !isStopped && next < flows.size(); next++) {
      if (!started.containsKey(next)) {
        JobTurns.Turn turn = footprints.get(next).flatMap(this::joinLine).orElse(null);
        if (turn == null) {
          return;
        }
        started.put(next, start(flows.get(next), turn));
      }
    }
  }

  private Optional<JobTurns.Turn> joinLine(FlowFootprint footprint) {
    // One connection is left for the job that is running.
    int planners =
        Math.min(
            footprint.maxConcurrency() - 1, Math.max(MIN_PLANNERS, launcher.executor().workers()));
    // With state on a server, the lease of each started flow holds a connection.
    ConnectionSpec state = launcher.project().state().connection();
    return turns.join(
        footprint,
        planners,
        state == null ? MAX_STARTED : state.options().get(ConnectionSpec.MAX_CONCURRENCY));
  }

  private StartedFlow start(Flow flow, JobTurns.Turn turn) {
    DeferredProgress progress = new DeferredProgress(launcher.listener());
    FlowLauncher own = launcher.inTurn(turn, progress);
    Supplier<FlowOutcome> run =
        () -> {
          try {
            return WaitNotices.sendTo(progress::warn, () -> own.run(flow, options));
          } finally {
            turn.leave();
          }
        };
    return new StartedFlow(turn, progress, CompletableFuture.supplyAsync(run, threads));
  }

  /** Waits for the postponed flows to give up, and starts them again in their order. */
  private void restartPostponed() {
    Map<Integer, StartedFlow> postponed;
    synchronized (this) {
      postponed = new HashMap<>(started);
      postponed.values().removeIf(each -> !each.turn().isPostponed());
    }
    postponed.values().forEach(FlowQueue::join);
    synchronized (this) {
      started.keySet().removeAll(postponed.keySet());
      next = current;
      turns.forgetPostponed();
      startMore();
    }
  }

  private static FlowOutcome join(StartedFlow flow) {
    try {
      return flow.outcome().join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException thrown ? thrown : e;
    }
  }

  private void stop() {
    synchronized (this) {
      isStopped = true;
    }
    turns.postponeAll();
  }

  /** Waits until every started flow has ended and released its leases. */
  @Override
  public void close() {
    stop();
    List<CompletableFuture<FlowOutcome>> outcomes;
    synchronized (this) {
      outcomes = started.values().stream().map(StartedFlow::outcome).toList();
    }
    outcomes.forEach(outcome -> outcome.handle((result, failure) -> true).join());
    threads.shutdown();
  }
}
