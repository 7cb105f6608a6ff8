package dev.tidemark.dataflow;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.api.client.http.LowLevelHttpRequest;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.client.testing.http.MockHttpTransport;
import com.google.api.client.testing.http.MockLowLevelHttpRequest;
import com.google.api.client.testing.http.MockLowLevelHttpResponse;
import dev.tidemark.engine.run.ClusterJobException;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.apache.beam.runners.dataflow.options.DataflowPipelineOptions;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;

/** Google's client is given its answers in order by its own test transport, and opens no socket. */
class DataflowJobWatcherTest {
  private static final String RUNNING = "{\"currentState\": \"JOB_STATE_RUNNING\"}";

  /** An empty answer is a broken connection, and so is every answer after the last. */
  private static State await(Duration patience, String... answers) {
    Iterator<String> next = List.of(answers).iterator();
    MockHttpTransport transport =
        new MockHttpTransport() {
          @Override
          public LowLevelHttpRequest buildRequest(String method, String url) throws IOException {
            String answer = next.hasNext() ? next.next() : "";
            if (answer.isEmpty()) {
              throw new IOException("connection reset");
            }
            return new MockLowLevelHttpRequest(url)
                .setResponse(new MockLowLevelHttpResponse().setContent(answer));
          }
        };
    DataflowPipelineOptions options = PipelineOptionsFactory.as(DataflowPipelineOptions.class);
    options.setProject("demo-tidemark");
    options.setRegion("nowhere-1");
    options.setDataflowClient(
        new com.google.api.services.dataflow.Dataflow.Builder(
                transport, GsonFactory.getDefaultInstance(), null)
            .setApplicationName("test")
            .build());
    return new DataflowJobWatcher(options, "job-7", Duration.ZERO, patience).await();
  }

  @Test
  void aLostAnswerIsAskedForAgain() {
    assertThat(
        await(Duration.ofMinutes(1), RUNNING, "", "{\"currentState\": \"JOB_STATE_DONE\"}"),
        is(State.DONE));
  }

  @Test
  void aFailedJobIsFinalAndShowsItsIdAndErrors() {
    ClusterJobException failure =
        assertThrows(
            ClusterJobException.class,
            () ->
                await(
                    Duration.ZERO,
                    RUNNING,
                    "{\"currentState\": \"JOB_STATE_FAILED\"}",
                    "{\"jobMessages\": [{\"messageText\": \"Quota exceeded\\n"
                        + "\\tat Worker.start\"}]}"));

    assertThat(failure.status(), is(ClusterJobException.Status.FINAL));
    assertThat(
        failure.problem().what(),
        allOf(
            containsString("job-7"),
            containsString("Quota exceeded"),
            not(containsString("Worker.start"))));
  }

  @Test
  void aJobOfWhichNothingIsHeardMayStillBeRunning() {
    ClusterJobException failure =
        assertThrows(ClusterJobException.class, () -> await(Duration.ZERO, RUNNING));

    assertThat(failure.status(), is(ClusterJobException.Status.UNKNOWN));
    assertThat(failure.problem().fix(), containsString("gcloud dataflow jobs cancel job-7"));
  }
}
