package dev.tidemark.pipelines.transform;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.commit.TaskRound;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.Sink;
import java.util.Optional;
import java.util.function.Function;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a sink's prepare tasks over the workers, in a fixed number of rounds. Each round starts
 * when the round before it has ended. A task may run more than once, and a failed task refuses the
 * commit.
 */
final class PrepareSink
    extends PTransform<PCollection<CommitProgress>, PCollection<CommitProgress>> {
  private static final long serialVersionUID = 1;

  private final JobHandle job;
  private final String sink;

  PrepareSink(JobHandle job, FlowOutput output) {
    super("PrepareSink " + output.key());
    this.job = job;
    sink = output.key();
  }

  @Override
  public PCollection<CommitProgress> expand(PCollection<CommitProgress> start) {
    if (job.steps().isInLauncher() && GatherResults.isOnDirectRunner(start)) {
      return start.apply(ParDo.of(new PrepareSinkOnThreads(job, sink))).setCoder(start.getCoder());
    }
    PCollection<TaskRound> tasks = start.apply("ListTasks1", ParDo.of(new ListTasks(job, sink)));
    for (int round = 1; round < Sink.TASK_ROUNDS; round++) {
      tasks = run(tasks, round).apply("ListTasks" + (round + 1), ParDo.of(new ListMoreTasks(job)));
    }
    return run(tasks, Sink.TASK_ROUNDS)
        .apply("EndRounds", ParDo.of(new EndRounds()))
        .setCoder(start.getCoder());
  }

  private PCollection<GatherResults.Results<TaskRound, JobFailure>> run(
      PCollection<TaskRound> tasks, int round) {
    return tasks
        .setCoder(SerializableCoder.of(TaskRound.class))
        .apply("RunTasks" + round, ParDo.of(new RunTasks(job)))
        .setCoder(GatherResults.partCoder())
        .apply("AwaitTasks" + round, new GatherResults<>());
  }

  private static CommitProgress progressAfter(GatherResults.Results<TaskRound, JobFailure> round) {
    CommitProgress progress = round.input().progress();
    return round.results().isEmpty() ? progress : progress.refused(round.results().get(0));
  }

  static final class ListTasks extends JobStepDoFn<CommitProgress, TaskRound> {
    private static final long serialVersionUID = 1;
    private final String sink;

    ListTasks(JobHandle job, String sink) {
      super(job);
      this.sink = sink;
    }

    @ProcessElement
    public void process(@Element CommitProgress progress, OutputReceiver<TaskRound> out) {
      out.output(WorkerFunction.call(progress, pending -> steps().nextTasks(pending, sink)));
    }
  }

  /** A round without tasks changes nothing, so the sink is not asked again after one. */
  static final class ListMoreTasks
      extends JobStepDoFn<GatherResults.Results<TaskRound, JobFailure>, TaskRound> {
    private static final long serialVersionUID = 1;

    ListMoreTasks(JobHandle job) {
      super(job);
    }

    @ProcessElement
    public void process(
        @Element GatherResults.Results<TaskRound, JobFailure> round,
        OutputReceiver<TaskRound> out) {
      String sink = round.input().sink();
      out.output(
          round.input().tasks().isEmpty()
              ? round.input()
              : WorkerFunction.call(
                  progressAfter(round), pending -> steps().nextTasks(pending, sink)));
    }
  }

  /** The restriction is a range of task numbers. */
  @DoFn.BoundedPerElement
  static final class RunTasks
      extends JobStepDoFn<TaskRound, GatherResults.Part<TaskRound, JobFailure>> {
    private static final long serialVersionUID = 1;

    RunTasks(JobHandle job) {
      super(job);
    }

    @GetInitialRestriction
    public OffsetRange allTasks(@Element TaskRound round) {
      return new OffsetRange(GatherResults.INPUT_POSITION, round.tasks().size());
    }

    @SplitRestriction
    public void divide(@Restriction OffsetRange tasks, OutputReceiver<OffsetRange> parts) {
      long first = Math.max(0, tasks.getFrom());
      long size = tasks.getTo() - first;
      long count = Math.max(1, Math.min(size, steps().job().workers()));
      for (long i = 0; i < count; i++) {
        long from = i == 0 ? tasks.getFrom() : first + i * size / count;
        parts.output(new OffsetRange(from, first + (i + 1) * size / count));
      }
    }

    @ProcessElement
    public void process(
        @Element TaskRound round,
        RestrictionTracker<OffsetRange, Long> tracker,
        OutputReceiver<GatherResults.Part<TaskRound, JobFailure>> out) {
      Function<Integer, @Nullable JobFailure> runner =
          WorkerFunction.<Integer, @Nullable JobFailure>hosted(
              task -> steps().runTask(round, task).orElse(null));
      JobFailure failure = null;
      for (long task = tracker.currentRestriction().getFrom(); tracker.tryClaim(task); task++) {
        if (task == GatherResults.INPUT_POSITION) {
          out.output(GatherResults.Part.ofInput(round));
        } else if (failure == null) {
          failure = runner.apply((int) task);
          count(failure == null ? "tasks_run" : "tasks_failed", 1);
          Optional.ofNullable(failure)
              .ifPresent(failed -> out.output(GatherResults.Part.ofResult(failed)));
        }
      }
    }
  }

  static final class EndRounds
      extends DoFn<GatherResults.Results<TaskRound, JobFailure>, CommitProgress> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(
        @Element GatherResults.Results<TaskRound, JobFailure> round,
        OutputReceiver<CommitProgress> out) {
      out.output(progressAfter(round));
    }
  }
}
