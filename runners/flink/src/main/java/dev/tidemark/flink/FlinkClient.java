package dev.tidemark.flink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.HostAndPort;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.ClusterJobException.Status;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import org.apache.beam.runners.flink.FlinkDetachedRunnerResult;
import org.apache.beam.sdk.PipelineResult;
import org.apache.flink.api.java.ExecutionEnvironment;
import org.apache.flink.client.deployment.application.UnsuccessfulExecutionException;
import org.apache.flink.client.program.ContextEnvironment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.client.JobSubmissionException;
import org.apache.flink.runtime.clusterframework.ApplicationStatus;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.util.ExceptionUtils;

/** Finds out from Flink's client how the jar was submitted, and what became of a job. */
@SuppressWarnings("deprecation") // Beam submits batch jobs through ExecutionEnvironment.
final class FlinkClient {
  private static final int ANSWER_MILLIS = 10_000;

  private FlinkClient() {}

  /** Whether Flink called our main method, as it does for {@code flink run}. */
  static boolean isSubmitted() {
    return !ExecutionEnvironment.areExplicitEnvironmentsAllowed();
  }

  /** Refuses a preview of the plan, which calls our main method but never runs the job. */
  static void refusePreview() {
    if (isSubmitted()
        && !(ExecutionEnvironment.getExecutionEnvironment() instanceof ContextEnvironment)) {
      throw TidemarkException.usage(
          "Flink asked for a preview of the plan, which Tidemark cannot make without preparing the"
              + " run; nothing was changed",
          "submit the job, or see what it would load with 'tidemark plan'");
    }
  }

  /**
   * Whether Flink would not let us wait for a job. That is so for the REST API, the web page,
   * {@code flink run -d}, and application mode without {@code execution.attached}.
   */
  static boolean cannotWait() {
    return isSubmitted()
        && !ExecutionEnvironment.getExecutionEnvironment()
            .getConfiguration()
            .get(DeploymentOptions.ATTACHED);
  }

  /** Beam's result of a detached job has no method that gives the job's id. */
  static String jobId(PipelineResult detached) {
    try {
      Field client = FlinkDetachedRunnerResult.class.getDeclaredField("jobClient");
      client.setAccessible(true);
      return ((JobClient) client.get(detached)).getJobID().toString();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this version of Beam keeps the job's client elsewhere", e);
    }
  }

  /** The REST address that {@code flink run} submits to, unless it has to look for a leader. */
  static Optional<String> submittedAddress() {
    Configuration settings = ExecutionEnvironment.getExecutionEnvironment().getConfiguration();
    return settings
        .getOptional(RestOptions.ADDRESS)
        .filter(host -> "remote".equals(settings.get(DeploymentOptions.TARGET)))
        .filter(host -> !HighAvailabilityMode.isHighAvailabilityModeActivated(settings))
        .map(host -> HostAndPort.fromParts(host, settings.get(RestOptions.PORT)).toString());
  }

  /**
   * Whether the REST port reacts to a request. Any reaction counts, because a port that wants TLS
   * or a password refuses this request while it serves Flink's client.
   */
  static boolean answers(String address) {
    HostAndPort parts = HostAndPort.fromString(address);
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(parts.getHost(), parts.getPort()), ANSWER_MILLIS);
      socket.setSoTimeout(ANSWER_MILLIS);
      socket.getOutputStream().write("GET /config HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
      socket.getInputStream().skip(1);
      return true;
    } catch (IOException silent) {
      return false;
    }
  }

  /** Only the JobManager's own verdict shows that a job has ended. A lost answer does not. */
  static RuntimeException explain(String jobName, RuntimeException thrown) {
    String why = ClusterJobException.reason(thrown);
    if (why.contains("more than one execute()")) {
      return new ClusterJobException(
          Status.FINAL,
          "this Flink application may run only one job, and the run needs another",
          "add --detach, which makes one job of the whole run",
          thrown);
    }
    if (why.startsWith(StackOverflowError.class.getName())) {
      // Flink sends a job as serialized Java objects, which it reads by recursion along the steps.
      return new ClusterJobException(
          Status.FINAL,
          "the job "
              + jobName
              + " has too many steps for the JobManager's stack, and has not started",
          "add 'env.java.opts.jobmanager: -Xss64m' to the cluster's settings and restart the"
              + " JobManager, or detach fewer flows at a time",
          thrown);
    }
    JobExecutionException verdict =
        ExceptionUtils.findThrowable(thrown, JobExecutionException.class).orElse(null);
    if (verdict == null || verdict instanceof JobSubmissionException) {
      return ClusterJobException.lostContact("the Flink job " + jobName, why, thrown);
    }
    String job = "the Flink job " + verdict.getJobID();
    if (verdict instanceof JobCancellationException
        || (verdict instanceof UnsuccessfulExecutionException application
            && application.getStatus() == ApplicationStatus.CANCELED)) {
      return ClusterJobException.ended(Status.FINAL, job, "it was cancelled", thrown);
    }
    return TidemarkException.explain(thrown).code() == ErrorCode.INTERNAL
        ? ClusterJobException.ended(Status.REPEATABLE, job, why, thrown)
        : thrown;
  }
}
