package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.spi.type.Identifiers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Runs the steps of a job on some workers. The Beam runners are its implementations. */
public interface JobExecutor {
  /** How many splits can run at once. */
  int workers();

  /** Empty if the workers are threads of this process. */
  Optional<ClusterInfo> cluster();

  /** The {@code --tempLocation}, if one was given. */
  default Optional<String> tempLocation() {
    return cluster().map(ClusterInfo::tempLocation);
  }

  /**
   * A project's scratch folder of this name: under {@link #tempLocation}, or else in the project.
   */
  default ScratchFolder scratch(ProjectSpec project, Backends backends, String name) {
    String base =
        tempLocation()
            .map(temp -> temp.replaceFirst("/+$", "") + "/tidemark")
            .orElse(project.directory().resolve(".tidemark/scratch").toString());
    String folder = base + "/" + Identifiers.digest(project.name() + "\n" + name);
    return ScratchFolder.at(folder, project.connections(), backends);
  }

  /** How long workers usually need before they begin a job. A longer wait gets a warning. */
  default Duration startupTime() {
    return Duration.ofMinutes(1);
  }

  /** Whether two threads may call {@link #execute} at once, with workers enough for both jobs. */
  default boolean overlapsJobs() {
    return false;
  }

  /**
   * Runs a job to its end.
   *
   * @param splits how many splits the job is expected to have
   * @throws ClusterJobException if the job did not succeed, and its status is known
   */
  void execute(JobSteps steps, int splits);

  /**
   * Runs some small jobs, which must publish in the order given. Each has at most one split, and
   * needs neither whole slices nor prepare tasks. Only called if {@link #overlapsJobs}.
   */
  default void executeTogether(List<JobSteps> jobs) {
    jobs.forEach(steps -> execute(steps, 1));
  }

  /** Says that a job will follow soon, so that the runner can start up while the job is planned. */
  default void expectJob() {}
}
