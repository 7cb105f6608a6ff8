package dev.tidemark.engine.run;

import java.time.Duration;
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

  /** How long workers usually need before they begin a job. A longer wait gets a warning. */
  default Duration startupTime() {
    return Duration.ofMinutes(1);
  }

  /**
   * Runs a job to its end, or only stores it if the cluster is not {@link ClusterInfo#attached}.
   *
   * @param splits how many splits the job is expected to have
   * @throws ClusterJobException if the job did not succeed, and its status is known
   */
  void execute(JobSteps steps, int splits);
}
