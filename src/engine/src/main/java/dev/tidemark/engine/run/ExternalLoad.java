package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.JobPlanner;
import dev.tidemark.engine.plan.LoadMetadata;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.read.BundleStager;
import dev.tidemark.engine.read.ExternalResults;
import dev.tidemark.engine.read.SplitStreamer;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.RunRecord;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The engine's steps for one commit of a user's own Beam pipeline. Such a pipeline has no launcher,
 * so it runs as a {@link DetachedFlow} of one wave, whose rows pass through the user's transforms.
 *
 * @param columns the columns that the pipeline expects from its source; null if it has none
 * @param settings what the command line needs to know of this flow, as a note in state; null for a
 *     read that is not committed
 */
public record ExternalLoad(
    DetachedFlow detached, @Nullable Schema columns, @Nullable String settings)
    implements Serializable {
  /** The key of the notes that hold each flow's {@link #settings}. */
  public static final String SETTINGS_KEY = ".beam";

  private static final ProgressListener LISTENER = new WarningLogger();

  /** Makes a new run of one job, which loads one slice. */
  public static ExternalLoad of(
      Flow flow,
      Backends backends,
      WorkerEnvironment environment,
      @Nullable Schema columns,
      @Nullable String settings) {
    RunIdentity run = RunIdentity.start(backends.clock());
    JobRequest request = new JobRequest(1, false, null, Map.of(), Map.of());
    Job job = new Job(run, 1, flow, request, backends, environment, List.of());
    RunOptions options = new RunOptions(1, true, 1, false, null);
    MountProbeFiles probes = MountProbeFiles.of(List.of(), flow, run);
    return new ExternalLoad(
        new DetachedFlow(0, 1, List.of(job), options, false, probes), columns, settings);
  }

  public Job job() {
    return detached.waves().get(0);
  }

  public boolean commits() {
    return settings != null;
  }

  /** Finds the columns that the source would deliver now. */
  public Schema describe() {
    return columnsOf(explained(() -> planner(positionsOnly()).slices()));
  }

  /** A folder with no files has no plan, and only the columns that are declared. */
  private Schema columnsOf(Optional<ReadPlan> plan) {
    if (plan.isPresent()) {
      return plan.get().projection().available();
    }
    List<ColumnDeclaration> declared = job().flow().inputs().get(0).read().columns();
    if (declared.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.MISSING_COLUMN,
          job().flow().mainKey() + " has no file that shows its columns, and Beam needs a schema",
          "check its name, 'path' and 'format'; if it may be empty, declare its 'columns'");
    }
    return new Schema(declared.stream().map(ColumnDeclaration::column).toList());
  }

  /**
   * Throws what the job's own planning would throw, and changes no sink. The settings are stored
   * first, because the fix for such an error may be a command that needs them.
   */
  public void check() {
    job().backends().putNote(SETTINGS_KEY, job().flow().mainKey(), requireNonNull(settings));
    List<EntityState> states = job().backends().states(job().flow().keys());
    if (states.stream().allMatch(state -> state.intent() == null)) {
      explained(() -> planner(states).explain());
    }
  }

  private JobPlanner planner(List<EntityState> states) {
    return new JobPlanner(job(), LISTENER, states);
  }

  /** The states without their sinks and their open commit, which concern only a commit. */
  private List<EntityState> positionsOnly() {
    return job().backends().states(job().flow().keys()).stream()
        .map(
            state -> {
              EntityProgress all = state.committed();
              return state.exists()
                  ? state.withCommitted(new EntityProgress(all.track(), all.position(), Map.of()))
                  : state;
            })
        .toList();
  }

  /**
   * Recovers any open commit, and plans the job. Empty if the runner has restarted a job that had
   * already committed.
   */
  public Optional<JobPlan> begin() {
    job().environment().requireMounts();
    if (!commits()) {
      return Optional.of(explained(() -> plan(positionsOnly())));
    }
    Optional<JobPlan> plan = detached.beginWave(0).flatMap(start -> orReport(() -> prepare(start)));
    boolean hasCommitted =
        job().statusStore().report().filter(r -> r.failure() == null).isPresent();
    List<Problem> errors = plan.isPresent() || hasCommitted ? List.of() : detached.end();
    if (!errors.isEmpty()) {
      throw new TidemarkException(errors);
    }
    return plan;
  }

  private JobPlan prepare(JobStart start) {
    JobPlan plan = plan(start.states());
    if (!plan.keepsPosition()) {
      plan.sinkPlans().forEach(sink -> sink.createStage(job().backends(), LISTENER));
    }
    return plan;
  }

  private JobPlan plan(List<EntityState> states) {
    JobPlan plan = planner(states).plan();
    if (columns != null && !columns.equals(columnsOf(plan.readPlans().stream().findFirst()))) {
      throw new TidemarkException(
          ErrorCode.SCHEMA_CHANGED,
          "the columns of " + job().flow().mainKey() + " have changed since the pipeline was built",
          "run the program again, or declare the columns under 'columns'");
    }
    if (!commits()) {
      plan.warnings().forEach(LISTENER::warn);
    }
    return plan;
  }

  /** Passes on the new rows of one split, and returns what the commit must know of the split. */
  public StagedSplit read(JobPlan plan, JobPlan.Split split, Consumer<Batch> rows) {
    StagedSplit result = new SplitStreamer(job(), plan, split, rows).read(LISTENER);
    if (!commits()) {
      CountedWarning.sum(result.warnings()).forEach(LISTENER::warn);
    } else {
      new ExternalResults(job(), plan).noteAttempt(result);
    }
    return result;
  }

  public BundleStager stage(JobPlan plan, String sink) {
    return new BundleStager(job(), plan, sink, LISTENER);
  }

  /** Returns the results to commit. Empty, with a report, if there is nothing to commit. */
  public Optional<List<StagedSplit>> collect(JobPlan plan, List<StagedSplit> results) {
    if ((plan.isIdle() || plan.keepsPosition())
        && results.stream().allMatch(r -> r.receipts().isEmpty())) {
      LoadMetadata.save(job().backends(), plan.notes());
      job().statusStore().report(plan.idleReport());
      return Optional.empty();
    }
    return orReport(() -> new ExternalResults(job(), plan).combine(results));
  }

  /** Whether the run has succeeded, and has left no rows for a later window. */
  public boolean isCaughtUp() {
    if (!job().flow().inputs().get(0).isIncremental()) {
      return true;
    }
    RunRecord run =
        new DetachedProgress(detached)
            .endedRun()
            .filter(ended -> Objects.equals(ended.exitCode(), 0))
            .orElseThrow(
                () ->
                    TidemarkException.usage(
                        "the pipeline has not committed " + job().flow().mainKey(),
                        "ask after waitUntilFinish() has returned DONE"));
    return run.entities().stream().allMatch(RunRecord.Entity::caughtUp);
  }

  private <T> Optional<T> orReport(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (RuntimeException e) {
      WorkerEnvironment.requireNotInterrupted();
      job().statusStore().report(JobReport.failed(JobFailure.of(e)));
      return Optional.empty();
    }
  }

  private static <T> T explained(Supplier<T> step) {
    try {
      return step.get();
    } catch (FailureContext.Failure e) {
      throw new TidemarkException(e.problem()).because(e);
    }
  }
}
