package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.commit.OpenCommit;
import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.plan.JobPlanner;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.plan.StartingState;
import dev.tidemark.engine.run.DetachedProgress.WaveStart;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.EntityState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Begins one wave of a detached flow, and so does what a launcher does between two jobs.
 *
 * <p>A runner that restarts the job begins every wave again. A wave that has changed the state must
 * not load a second time, because its second commit would have the same id as the first.
 */
final class WaveStarter {
  private final DetachedFlow flow;
  private final int wave;
  private final Job job;
  private final DetachedProgress progress;
  private final ProgressListener listener = new WarningLogger();

  WaveStarter(DetachedFlow flow, int wave) {
    this.flow = flow;
    this.wave = wave;
    job = flow.waves().get(wave);
    progress = new DetachedProgress(flow);
  }

  Optional<JobStart> begin() {
    if (progress.endedRun().isPresent()
        || progress.endedFlows().containsKey(flow.position())
        || progress.isSkipped()) {
      return Optional.empty();
    }
    List<JobReport> reports = progress.reports();
    if (reports.size() != wave) {
      return Optional.empty();
    }
    FlowOutcomeBuilder sum = progress.sum(reports);
    if (wave > 0 && !progress.hasSlicesLeft(reports, sum)) {
      return Optional.empty();
    }
    if (flow.position() == 0 && wave == 0) {
      new RunHistoryRecorder(flow.run(), flow.backends(), listener).save(null);
    }
    try {
      job.environment().requireMounts();
      return start(flow.options().slices() - sum.slices());
    } catch (RuntimeException e) {
      WorkerEnvironment.requireNotInterrupted();
      job.statusStore().report(JobReport.failed(JobFailure.of(e)));
      return Optional.empty();
    }
  }

  private Optional<JobStart> start(int slicesLeft) {
    Backends backends = flow.backends();
    Map<String, CursorValue> watermarks = FlowOutcomeBuilder.watermarks(job.flow(), backends);
    WaveStart earlier = progress.startOf(job).orElse(null);
    List<OpenCommit> recovered;
    EntityLeases leases = new EntityLeases(backends, job.flow().keys(), "run " + job.run().id());
    try (leases) {
      recovered =
          new Committer(backends, listener, flow.flow().writes()).recover(job.flow().keys());
      if (wave > 0) {
        new StagingCleaner(backends, listener, job.flow(), job.scratch()).removeScratch();
      }
    }
    List<EntityState> states = backends.states(job.flow().keys());
    List<Long> versions = states.stream().map(EntityState::version).toList();
    if (earlier != null && !earlier.versions().equals(versions)) {
      job.statusStore().report(reportOfInterrupted(earlier, recovered, states));
      return Optional.empty();
    }
    if (!job.flow().logs().isEmpty() && !job.versions().equals(versions)) {
      throw StartingState.overtaken(job.flow().mainKey());
    }
    WaveStart start = earlier == null ? share(states, watermarks, slicesLeft) : earlier;
    progress.saveStart(job, start);
    return Optional.of(new JobStart(states, job.request().withSlices(start.slices())));
  }

  /** Gives this wave an even share of the slices that are left, or more if more were asked for. */
  private WaveStart share(
      List<EntityState> states, Map<String, CursorValue> watermarks, int slicesLeft) {
    int slices = job.request().slices();
    CursorValue goal = null;
    if (flow.waves().size() > 1 && job.flow().inputs().size() == 1) {
      int wavesLeft = flow.waves().size() - wave;
      int most = Math.min(slicesLeft, wavesLeft * FlowLauncher.MAX_PARALLEL_SLICES);
      Job all = job.startingFrom(states, job.request().withSlices(most));
      Optional<ReadPlan> plan = new JobPlanner(all, listener, states).slices();
      int found = plan.map(ReadPlan::slices).orElse(1);
      slices = Math.min(most, Math.max(slices, (found + wavesLeft - 1) / wavesLeft));
      goal = plan.map(ReadPlan::increment).map(Increment::goal).orElse(null);
    }
    List<Long> versions = states.stream().map(EntityState::version).toList();
    return new WaveStart(versions, watermarks, System.currentTimeMillis(), slices, goal);
  }

  /** Derives a report from the state, for a wave that changed the state and left no report. */
  private JobReport reportOfInterrupted(
      WaveStart start, List<OpenCommit> recovered, List<EntityState> states) {
    OpenCommit commit = recovered.stream().filter(c -> c.belongsTo(job)).findFirst().orElse(null);
    if (commit == null && !hasCommittedEverySink(states)) {
      throw StartingState.overtaken(job.flow().mainKey());
    }
    Map<String, RowCounts> writes = commit == null ? Map.of() : commit.published();
    if (commit != null && !commit.isFullyPublished()) {
      WorkerEnvironment.requireNotInterrupted();
      return new JobReport(Map.of(), writes, 0, false, List.of(), commit.refusal());
    }
    Map<String, JobReport.Read> reads = new HashMap<>();
    for (FlowInput input : job.flow().inputs()) {
      // The wave of an external flow may have been a catch-up, which loads nothing newer.
      boolean caughtUp = !input.isWindowed() && !job.flow().isExternal();
      reads.put(input.stateKey(), new JobReport.Read(0, null, start.goal(), caughtUp, List.of()));
    }
    return new JobReport(reads, writes, start.slices(), false, List.of(), null);
  }

  private boolean hasCommittedEverySink(List<EntityState> states) {
    return !job.flow().outputs().isEmpty()
        && job.flow().outputs().stream()
            .allMatch(
                output ->
                    states.stream()
                        .flatMap(
                            state -> Stream.ofNullable(state.committed().sinks().get(output.key())))
                        .anyMatch(sink -> job.commitOf(output).equals(sink.commit())));
  }
}
