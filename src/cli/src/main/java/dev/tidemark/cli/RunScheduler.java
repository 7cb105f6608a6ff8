package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.api.RunRequest;
import dev.tidemark.api.RunResult;
import dev.tidemark.api.Tidemark;
import dev.tidemark.cli.metrics.MetricsPublisher;
import dev.tidemark.cli.output.Reporter;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.unattended.RunSeries;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.RunRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out {@code tidemark run}: once, or again and again until the process is told to stop. */
final class RunScheduler implements RunSeries.Observer {
  /**
   * After SIGTERM the flow that is loading gets this long to commit. The process itself gets 10 s.
   */
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(6);

  private static final Duration TICK = Duration.ofMillis(50);

  private final CommandContext context;
  private final @Nullable Duration interval;
  private final @Nullable MetricsPublisher metrics;
  private final RunSeries series;
  private final AtomicReference<Instant> stopAsked = new AtomicReference<>();
  private boolean hasBegun;

  RunScheduler(
      CommandContext context, @Nullable Duration interval, @Nullable MetricsPublisher metrics) {
    this.context = context;
    this.interval = interval;
    this.metrics = metrics;
    series = new RunSeries(interval, () -> interval != null && isStopping(), this);
  }

  /**
   * Returns the exit code. {@code reporters} makes each run's reporter from its test for
   * cancellation.
   */
  int run(Path project, RunRequest request, Function<BooleanSupplier, Reporter> reporters) {
    Tidemark tidemark = Tidemark.open(project).on(context.runner(), context.backends(), series);
    if (interval == null) {
      return runOnce(tidemark, request, reporters.apply(context.cancelled())).exitCode();
    }
    while (!isStopping()) {
      Instant next = Instant.now().plus(interval);
      try {
        RunResult result = runOnce(tidemark, request, reporters.apply(this::isOutOfTime));
        if (result.errors().stream().anyMatch(error -> error.code() == ErrorCode.CANCELLED)) {
          return ErrorCode.CANCELLED.exitCode();
        }
      } catch (RuntimeException e) {
        survive(e);
      }
      sleepUntil(Collections.max(List.of(next, series.nextDue())));
    }
    return 0;
  }

  private static RunResult runOnce(Tidemark tidemark, RunRequest request, Reporter reporter) {
    try (reporter) {
      RunResult result = tidemark.run(request, reporter);
      reporter.runFinished(result);
      return result;
    }
  }

  /**
   * A project that is wrong from the start ends the command. One that goes wrong later may be
   * mended.
   */
  private void survive(RuntimeException e) {
    List<Problem> problems =
        e instanceof TidemarkException known
            ? known.problems()
            : List.of(JobFailure.of(e).problem());
    if (!hasBegun && ErrorCode.exitCodeOf(problems) != 1) {
      throw e;
    }
    problems.forEach(context.terminal()::report);
    series.failedToBegin(problems.get(0), context.terminal()::report);
    if (metrics != null) {
      metrics.writeFile();
    }
  }

  private boolean isStopping() {
    if (context.cancelled().getAsBoolean()) {
      stopAsked.compareAndSet(null, Instant.now());
    }
    return stopAsked.get() != null;
  }

  private boolean isOutOfTime() {
    return isStopping()
        && requireNonNull(stopAsked.get()).plus(TIME_TO_FINISH).isBefore(Instant.now());
  }

  private void sleepUntil(Instant end) {
    context.terminal().flush();
    while (!isStopping() && Instant.now().isBefore(end)) {
      LockSupport.parkNanos(
          Collections.min(List.of(TICK, Duration.between(Instant.now(), end))).toNanos());
    }
  }

  @Override
  public void runBegins(LoadedProject project) {
    hasBegun = true;
    Verb.adopt(context, project);
  }

  @Override
  public void runEnded(LoadedProject project, Backends backends, RunRecord run) {
    if (metrics != null) {
      metrics.runEnded(project, backends, run);
    }
  }
}
