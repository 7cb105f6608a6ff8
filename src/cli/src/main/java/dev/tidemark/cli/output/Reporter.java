package dev.tidemark.cli.output;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.run.FlowOutcome;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * Tells of a run as it goes. It counts the rows of the current flow, and shows them a few times a
 * second.
 */
public abstract class Reporter implements AutoCloseable {
  /** How far the read of one entity has come. {@code expected} is an estimate, or 0. */
  record Meter(String entity, long rows, long expected, Duration elapsed) {}

  /** What came of one source or sink. */
  enum Status {
    SUCCESS,
    FAILED,
    SKIPPED
  }

  final Terminal terminal;
  private final Set<Problem> warned = new HashSet<>();
  private final Map<String, Long> rows = new LinkedHashMap<>();
  private final Map<String, Long> expected = new HashMap<>();
  private final Map<String, Integer> splits = new TreeMap<>();
  private final Duration tick;
  private final long runStart = System.nanoTime();
  private long flowStart;
  private long lastShown;

  Reporter(Terminal terminal, Duration tick) {
    this.terminal = terminal;
    this.tick = tick;
  }

  public abstract void runStarted(List<Flow> flows);

  /** A flow that does not run, because an earlier one failed. */
  public abstract void skipped(Flow flow);

  public abstract void completed(FlowOutcome result);

  public abstract void runCompleted(int exitCode);

  abstract void begin(Flow flow);

  abstract void progress(Meter meter);

  abstract void warning(Problem warning);

  void publishing(String sink) {}

  void spooled(String connection, long changes) {}

  public final synchronized void started(Flow flow) {
    rows.clear();
    expected.clear();
    splits.clear();
    flowStart = System.nanoTime();
    lastShown = flowStart - tick.toNanos();
    begin(flow);
  }

  /** How many splits of the current flow each worker has staged. */
  final synchronized Map<String, Integer> splitsByWorker() {
    return new TreeMap<>(splits);
  }

  final Duration runTime() {
    return Duration.ofNanos(System.nanoTime() - runStart);
  }

  /** A source is at fault only if it is blamed. A failure that is no one's fails every part. */
  static Status statusOf(FlowOutcome result, FlowInput input) {
    JobFailure failure = result.failure();
    if (failure == null) {
      return Status.SUCCESS;
    }
    if (failure.problem().code() == ErrorCode.BUSY) {
      return Status.SKIPPED;
    }
    boolean sinkAtFault =
        result.flow().outputs().stream().anyMatch(output -> output.key().equals(failure.blamed()));
    if (sinkAtFault) {
      return result.of(input).rows() > 0 ? Status.SUCCESS : Status.SKIPPED;
    }
    return failure.blamed() == null || failure.blamed().equals(input.key().toString())
        ? Status.FAILED
        : Status.SKIPPED;
  }

  static Status statusOf(FlowOutcome result, FlowOutput output) {
    JobFailure failure = result.failure();
    if (failure == null) {
      return Status.SUCCESS;
    }
    if (output.key().equals(failure.blamed())
        || (failure.blamed() == null && failure.problem().code() != ErrorCode.BUSY)) {
      return Status.FAILED;
    }
    return result.sinks().containsKey(output.key()) && result.slices() == 0
        ? Status.SUCCESS
        : Status.SKIPPED;
  }

  /** What jobs report to. Each warning is shown once. */
  public final ProgressListener observer(BooleanSupplier cancelled) {
    return new ProgressListener() {
      @Override
      public void warn(Problem warning) {
        synchronized (Reporter.this) {
          if (warned.add(warning)) {
            warning(warning);
          }
        }
      }

      @Override
      public void expect(String entity, long more) {
        synchronized (Reporter.this) {
          expected.put(entity, rows.getOrDefault(entity, 0L) + more);
        }
      }

      @Override
      public void read(String entity, long more) {
        count(entity, more);
      }

      @Override
      public void splitsRead(String worker, int more) {
        synchronized (Reporter.this) {
          splits.merge(worker, more, Integer::sum);
        }
      }

      @Override
      public void publishing(String sink) {
        Reporter.this.publishing(sink);
      }

      @Override
      public void spooled(String connection, long changes) {
        synchronized (Reporter.this) {
          if (isDue()) {
            Reporter.this.spooled(connection, changes);
          }
        }
      }

      @Override
      public boolean isCancelled() {
        return cancelled.getAsBoolean();
      }
    };
  }

  private synchronized void count(String entity, long more) {
    long total = rows.merge(entity, more, Long::sum);
    if (more > 0 && isDue()) {
      progress(
          new Meter(
              entity,
              total,
              expected.getOrDefault(entity, 0L),
              Duration.ofNanos(lastShown - flowStart)));
    }
  }

  /** Whether it is time to show progress again, which it then takes as shown. */
  private boolean isDue() {
    long now = System.nanoTime();
    boolean isDue = now - lastShown >= tick.toNanos();
    lastShown = isDue ? now : lastShown;
    return isDue;
  }

  @Override
  public void close() {
    terminal.status("");
  }
}
