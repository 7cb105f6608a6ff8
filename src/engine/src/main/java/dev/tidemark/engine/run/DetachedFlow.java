package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.job.Job;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.RunIdentity;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * One flow of a {@link DetachedRun}. A Beam graph cannot loop, so the flow has a fixed number of
 * <em>waves</em>. Each wave has the steps of an ordinary job, and ends in at most one commit.
 *
 * @param position the flow's place in the run, from 0
 * @param flows how many flows the run has
 */
public record DetachedFlow(
    int position,
    int flows,
    List<Job> waves,
    RunOptions options,
    boolean failsFast,
    MountProbeFiles probes)
    implements Serializable {
  /** More waves would lose less work in a failure, but make the graph slow to compile and show. */
  public static final int MAX_WAVES = 8;

  /** The first step of a wave. Empty if the wave has nothing to do, or has failed already. */
  public Optional<JobStart> beginWave(int wave) {
    return new WaveStarter(this, wave).begin();
  }

  /**
   * The step after the last wave, which adds the flow to the run history.
   *
   * @return after the run's last flow, the errors of the whole run; before that, none
   */
  public List<Problem> end() {
    return new DetachedFlowFinisher(this).finish();
  }

  public Flow flow() {
    return waves.get(0).flow();
  }

  Backends backends() {
    return waves.get(0).backends();
  }

  RunIdentity run() {
    return waves.get(0).run();
  }
}
