package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.engine.log.ChangeLogCoordinator;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.JobPlanner;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.EntityState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates the jobs of one run, and numbers their commits. */
final class JobFactory {
  private final ProjectSpec project;
  private final Backends backends;
  private final JobExecutor executor;
  private final ChangeLogCoordinator logs;
  private final ProgressListener listener;
  private final AtomicInteger commits = new AtomicInteger();

  JobFactory(
      ProjectSpec project, Backends backends, ProgressListener listener, JobExecutor executor) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.executor = executor;
    logs =
        new ChangeLogCoordinator(
            project,
            backends,
            listener,
            executor::expectJob,
            key -> scratch(key + "\nlog").sharedIf(executor.cluster().isPresent()));
  }

  /** Spools the changes that the jobs load. */
  ChangeLogCoordinator logs() {
    return logs;
  }

  /** Creates a job, spools its changes, and creates the replication slots for its snapshots. */
  Job prepareJob(
      Flow flow,
      WorkerEnvironment environment,
      int slices,
      boolean fullRefresh,
      JobRequest.@Nullable Range reload) {
    List<EntityState> states = backends.states(flow.keys());
    int most = slicesFor(flow, slices);
    JobRequest request =
        fullRefresh
            ? new JobRequest(most, true, reload, Map.of(), Map.of())
            : new JobRequest(
                most, false, reload, imported(flow, states), logs.backlogs(flow, states));
    Job job = newJob(flow, environment, states, request);
    logs.prepareSnapshots(flow, request.backlogs(), () -> explain(job));
    return job;
  }

  /** Creates a job that goes on from the given states, for a flow that reads no change log. */
  Job continuing(Flow flow, WorkerEnvironment environment, List<EntityState> states, int slices) {
    JobRequest request = new JobRequest(slicesFor(flow, slices), false, null, Map.of(), Map.of());
    return newJob(flow, environment, states, request);
  }

  /** Plans the next job for display. Empty if an interrupted commit must be finished first. */
  Optional<JobPlan> explainNext(Flow flow, int slices) {
    List<EntityState> states = backends.states(flow.keys());
    JobRequest request =
        new JobRequest(slicesFor(flow, slices), false, null, imported(flow, states), Map.of());
    return explain(newJob(flow, environment(flow, List.of()), states, request));
  }

  private Optional<JobPlan> explain(Job job) {
    return job.states()
        .filter(states -> states.stream().allMatch(state -> state.intent() == null))
        .map(states -> new JobPlanner(job, listener, states).explain());
  }

  /** Only a flow with one source can read several slices in one job. */
  static int slicesFor(Flow flow, int wanted) {
    return flow.inputs().size() == 1 ? wanted : 1;
  }

  private Map<String, JobRequest.ImportedWatermark> imported(Flow flow, List<EntityState> states) {
    return PzStateImporter.watermarks(project.directory(), flow, states);
  }

  private Job newJob(
      Flow flow, WorkerEnvironment environment, List<EntityState> states, JobRequest request) {
    List<Long> versions = states.stream().map(EntityState::version).toList();
    int number = commits.getAndAdd(flow.outputs().size()) + 1;
    return new Job(project.run(), number, flow, request, backends, environment, versions);
  }

  WorkerEnvironment environment(Flow flow, List<Path> probes) {
    Stream<Path> read = preflight().stream().flatMap(preflight -> preflight.foldersRead(flow));
    return new WorkerEnvironment(
        executor.workers(),
        executor.cluster().map(ClusterInfo::attached).orElse(true),
        scratch(flow),
        Stream.concat(probes.stream(), read).map(Path::toString).toList());
  }

  List<Path> foldersWritten(Flow flow) {
    Stream<Path> scratch =
        Stream.of(scratch(flow))
            .filter(ScratchFolder::isPath)
            .map(folder -> requireNonNull(Path.of(folder.folder()).getParent()));
    return preflight()
        .map(
            preflight -> Stream.concat(preflight.foldersWritten(flow), scratch).distinct().toList())
        .orElse(List.of());
  }

  ScratchFolder scratch(Flow flow) {
    return scratch(flow.mainKey());
  }

  private ScratchFolder scratch(String name) {
    return executor.scratch(project, backends, name);
  }

  Optional<ClusterPreflight> preflight() {
    return executor
        .cluster()
        .map(cluster -> new ClusterPreflight(cluster, project.state(), backends));
  }
}
