package dev.tidemark.engine.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import org.junit.jupiter.api.Test;

class ClusterJobExceptionTest {
  @Test
  void theReasonIsTheInnermostCauseEvenInTheTextOfAServer() {
    String server =
        "[Internal server error., <Exception on server side:\nOuter: no job\n\tat A.b()";
    assertThat(reasonOf(server), is("Outer: no job"));
    assertThat(
        reasonOf(server + "\nCaused by: Inner: timed out\n\tat C.d()"), is("Inner: timed out"));
    assertThat(reasonOf("full\ndisk"), is("java.lang.IllegalStateException: full"));
  }

  private static String reasonOf(String message) {
    return ClusterJobException.reason(new RuntimeException(new IllegalStateException(message)));
  }
}
