package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Makes the jobs of overlapping flows run in the order of the flows. Small jobs that are waiting
 * when their turn comes run together, as one pipeline.
 *
 * <p>All state is guarded by one lock. Each flow has its own condition, so that a change wakes only
 * the flows that can go on.
 */
final class JobTurns {
  /** A flow that has waited this long gives up its plan and its leases, and starts again later. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private enum Phase {
    PLANNING,
    WAITING,
    RUNNING,
    /** It has nothing left to publish. */
    PASSED,
    POSTPONED
  }

  private final JobExecutor executor;
  private final Runnable onChange;
  private final ReentrantLock lock = new ReentrantLock();

  /** The flows that have not passed, in their order. */
  private final List<Turn> line = new ArrayList<>();

  /** How many flows in a row had nothing to do, or only a small job. */
  private int lightFlows;

  /** {@code onChange} is called, without the lock, when there may be room for another flow. */
  JobTurns(JobExecutor executor, Runnable onChange) {
    this.executor = executor;
    this.onChange = onChange;
  }

  /**
   * Puts a flow at the end of the line, if there is room. The line grows only while flows prove to
   * be light, so a project of large tables is planned one table at a time.
   */
  Optional<Turn> join(FlowFootprint footprint, int maxPlanning, int maxLength) {
    lock.lock();
    try {
      boolean hasRoom =
          line.size() <= Math.min(lightFlows, maxLength - 1)
              && line.stream().filter(turn -> turn.phase == Phase.PLANNING).count() < maxPlanning
              && line.stream()
                  .noneMatch(turn -> turn.holdsUp() || turn.footprint.conflictsWith(footprint));
      if (!hasRoom && !line.isEmpty()) {
        return Optional.empty();
      }
      Turn turn = new Turn(footprint);
      line.add(turn);
      return Optional.of(turn);
    } finally {
      lock.unlock();
    }
  }

  /** Makes every flow that has not begun to load give up. */
  void postponeAll() {
    change(() -> postponeFrom(0));
  }

  /** Empties the line of postponed flows. Their threads must have ended. */
  void forgetPostponed() {
    change(() -> line.removeIf(turn -> turn.phase == Phase.POSTPONED));
  }

  private void postponeFrom(int first) {
    for (Turn turn : line.subList(first, line.size())) {
      if (turn.phase == Phase.PLANNING || turn.phase == Phase.WAITING) {
        turn.phase = Phase.POSTPONED;
        turn.changed.signal();
      }
    }
    lightFlows = 0;
  }

  private void change(Runnable change) {
    lock.lock();
    try {
      change.run();
      line.removeIf(turn -> turn.phase == Phase.PASSED);
      line.stream().findFirst().ifPresent(first -> first.changed.signal());
    } finally {
      lock.unlock();
    }
  }

  /** One flow's place in the line. It is the executor of that flow's jobs. */
  final class Turn implements JobExecutor {
    private final FlowFootprint footprint;
    private final Condition changed = lock.newCondition();
    private volatile Phase phase = Phase.PLANNING;
    private @Nullable JobSteps job;
    private boolean isSmall;

    /** What the pipeline threw in which another flow's thread ran this flow's job. */
    private @Nullable RuntimeException thrown;

    private Turn(FlowFootprint footprint) {
      this.footprint = footprint;
    }

    private boolean holdsUp() {
      return phase == Phase.POSTPONED || (job != null && !isSmall);
    }

    boolean isPostponed() {
      return phase == Phase.POSTPONED;
    }

    /** Throws unless every earlier flow has passed. The flow is then started again later. */
    void requireFirst() {
      change(
          () -> {
            if (line.indexOf(this) > 0) {
              postponeFrom(line.indexOf(this));
            }
          });
      requireNotPostponed();
    }

    private void requireNotPostponed() {
      if (isPostponed()) {
        throw new TidemarkException(Problem.CANCELLED);
      }
    }

    /** Call this when the flow has ended. */
    void leave() {
      change(
          () -> {
            lightFlows += phase == Phase.PLANNING ? 1 : 0;
            phase = isPostponed() ? phase : Phase.PASSED;
          });
      onChange.run();
    }

    @Override
    public void execute(JobSteps steps, int splits) {
      if (phase == Phase.RUNNING || phase == Phase.PASSED) {
        // A job that is tried again has had its turn.
        executor.execute(steps, splits);
        return;
      }
      change(
          () -> {
            job = steps;
            isSmall = steps.isSmall();
            lightFlows = isSmall ? lightFlows + 1 : 0;
            phase = isPostponed() ? phase : Phase.WAITING;
          });
      onChange.run();
      List<Turn> group = awaitTurn();
      requireNotPostponed();
      if (group.size() == 1) {
        // It stays in the line until it leaves, in case it needs another job.
        executor.execute(steps, splits);
      } else if (!group.isEmpty()) {
        runTogether(group);
      } else if (thrown != null) {
        throw thrown;
      }
    }

    /** Returns the flows whose jobs this thread must run. Empty if it has nothing left to do. */
    private List<Turn> awaitTurn() {
      lock.lock();
      try {
        long left = PATIENCE.toNanos();
        while (phase == Phase.RUNNING || (phase == Phase.WAITING && line.indexOf(this) > 0)) {
          if (phase == Phase.RUNNING) {
            changed.awaitUninterruptibly();
          } else if (left > 0) {
            left = await(left);
          } else {
            postponeFrom(line.indexOf(this));
          }
        }
        if (phase != Phase.WAITING) {
          return List.of();
        }
        List<Turn> group =
            isSmall
                ? line.stream()
                    .takeWhile(turn -> turn.phase == Phase.WAITING && turn.isSmall)
                    .toList()
                : List.of(this);
        group.forEach(turn -> turn.phase = Phase.RUNNING);
        return group;
      } finally {
        lock.unlock();
      }
    }

    @SuppressWarnings("WaitNotInLoop") // Its caller has the loop.
    private long await(long nanos) {
      try {
        return changed.awaitNanos(nanos);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return 0;
      }
    }

    private void runTogether(List<Turn> group) {
      try {
        executor.executeTogether(group.stream().map(turn -> requireNonNull(turn.job)).toList());
      } catch (RuntimeException e) {
        group.forEach(turn -> turn.thrown = e);
        throw e;
      } finally {
        change(
            () ->
                group.forEach(
                    turn -> {
                      turn.phase = Phase.PASSED;
                      turn.changed.signal();
                    }));
      }
    }

    @Override
    public int workers() {
      return executor.workers();
    }

    @Override
    public Optional<ClusterInfo> cluster() {
      return executor.cluster();
    }

    @Override
    public void expectJob() {
      executor.expectJob();
    }
  }
}
