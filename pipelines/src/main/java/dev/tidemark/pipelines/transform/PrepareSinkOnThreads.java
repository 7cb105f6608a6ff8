package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.commit.TaskRound;
import dev.tidemark.spi.Sink;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * Does the work of {@link PrepareSink} in one step, for workers that are threads of the launcher.
 * The direct runner needs longer to set up the steps of three rounds than most loads need to run
 * their tasks.
 */
final class PrepareSinkOnThreads extends JobStepDoFn<CommitProgress, CommitProgress> {
  private static final long serialVersionUID = 1;

  private final String sink;

  PrepareSinkOnThreads(JobHandle job, String sink) {
    super(job);
    this.sink = sink;
  }

  @ProcessElement
  public void process(@Element CommitProgress start, OutputReceiver<CommitProgress> out) {
    CommitProgress progress = start;
    for (int number = 0; number < Sink.TASK_ROUNDS; number++) {
      TaskRound round = steps().nextTasks(progress, sink);
      progress = run(round).map(round.progress()::refused).orElse(round.progress());
      if (round.tasks().isEmpty()) {
        break;
      }
    }
    out.output(progress);
  }

  /** Each thread takes the next task, until none is left or one has failed. */
  private Optional<JobFailure> run(TaskRound round) {
    AtomicInteger next = new AtomicInteger();
    AtomicInteger done = new AtomicInteger();
    AtomicReference<JobFailure> failure = new AtomicReference<>();
    Runnable worker =
        () -> {
          for (int task = next.getAndIncrement();
              task < round.tasks().size() && failure.get() == null;
              task = next.getAndIncrement()) {
            steps()
                .runTask(round, task)
                .ifPresentOrElse(
                    failed -> failure.compareAndSet(null, failed), done::incrementAndGet);
          }
        };
    CompletableFuture<?>[] threads =
        Stream.generate(
                () ->
                    CompletableFuture.runAsync(
                        worker, work -> new Thread(work, "tidemark-task").start()))
            .limit(Math.min(round.tasks().size(), steps().job().workers()))
            .toArray(CompletableFuture<?>[]::new);
    CompletableFuture.allOf(threads).join();
    count("tasks_run", done.get());
    count("tasks_failed", failure.get() == null ? 0 : 1);
    return Optional.ofNullable(failure.get());
  }
}
