package dev.tidemark.dataflow;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.dataflow.DataflowRequest;
import com.google.api.services.dataflow.model.Job;
import com.google.api.services.dataflow.model.JobMessage;
import com.google.api.services.dataflow.model.ListJobMessagesResponse;
import dev.tidemark.engine.run.ClusterJobException;
import dev.tidemark.engine.run.ClusterJobException.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.beam.runners.dataflow.options.DataflowPipelineOptions;
import org.apache.beam.runners.dataflow.util.MonitoringUtil;
import org.apache.beam.sdk.PipelineResult.State;

/**
 * Asks the service about one job until the job has ended. Beam's own wait hides the job's errors,
 * and returns null if the service stops answering while the job runs.
 *
 * @param pause between two questions
 * @param patience how long the service may fail to answer
 */
record DataflowJobWatcher(
    DataflowPipelineOptions options, String id, Duration pause, Duration patience) {
  private static final int ANSWER_MILLIS = 30_000;
  private static final int ERRORS_SHOWN = 3;
  private static final int ERROR_LENGTH = 500;

  /** Returns {@code DONE} or {@code CANCELLED}, and throws if the job ended otherwise. */
  State await() {
    long answered = System.nanoTime();
    while (true) {
      try {
        Job job = ask(jobs().get(options.getProject(), options.getRegion(), id));
        answered = System.nanoTime();
        State state = MonitoringUtil.toState(job.getCurrentState());
        if (state == State.DONE || state == State.CANCELLED) {
          return state;
        } else if (state.isTerminal()) {
          throw failed(job.getCurrentState());
        }
      } catch (IOException e) {
        if (System.nanoTime() - answered >= patience.toNanos()) {
          throw lostContact(e);
        }
      }
      try {
        Thread.sleep(pause.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw lostContact(e);
      }
    }
  }

  /** Dataflow has already tried the failed step four times, so another job would fail too. */
  private ClusterJobException failed(String state) {
    return new ClusterJobException(
        Status.FINAL,
        "the Dataflow job " + id + " ended as " + state + ": " + errors(),
        "correct what its errors say, then run again; nothing was lost. Its logs are at "
            + MonitoringUtil.getJobMonitoringPageURL(options.getProject(), options.getRegion(), id),
        null);
  }

  private ClusterJobException lostContact(Exception cause) {
    String job = id + " --project=" + options.getProject() + " --region=" + options.getRegion();
    return new ClusterJobException(
        Status.UNKNOWN,
        "lost contact with the Dataflow job "
            + id
            + ", which may still be running: "
            + ClusterJobException.reason(cause),
        "check the network and the credentials. Let the job end, or stop it with 'gcloud dataflow"
            + " jobs cancel "
            + job
            + "'; then run again",
        cause);
  }

  /** The first line of each of the job's first errors. The rest of an error is a stack trace. */
  private String errors() {
    try {
      ListJobMessagesResponse page =
          ask(
              jobs()
                  .messages()
                  .list(options.getProject(), options.getRegion(), id)
                  .setMinimumImportance("JOB_MESSAGE_ERROR"));
      String errors =
          requireNonNullElse(page.getJobMessages(), List.<JobMessage>of()).stream()
              .flatMap(error -> requireNonNullElse(error.getMessageText(), "").lines().limit(1))
              .map(line -> line.substring(0, Math.min(line.length(), ERROR_LENGTH)))
              .distinct()
              .limit(ERRORS_SHOWN)
              .collect(Collectors.joining("; "));
      return errors.isEmpty() ? "the service lists no error" : errors;
    } catch (IOException e) {
      return "its errors could not be read (" + ClusterJobException.reason(e) + ")";
    }
  }

  private com.google.api.services.dataflow.Dataflow.Projects.Locations.Jobs jobs() {
    return options.getDataflowClient().projects().locations().jobs();
  }

  /** Beam's client would repeat a request that gets no answer for a quarter of an hour. */
  private static <T> T ask(DataflowRequest<T> request) throws IOException {
    return request
        .buildHttpRequest()
        .setNumberOfRetries(1)
        .setReadTimeout(ANSWER_MILLIS)
        .execute()
        .parseAs(request.getResponseClass());
  }
}
