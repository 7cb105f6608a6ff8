package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.anyOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.state.StateJson;
import dev.tidemark.testing.PostgresServer;
import java.util.List;
import java.util.stream.Stream;

/** What a command printed, and how it ended. */
public record Result(int exit, String out, String err) {
  public Result succeeds() {
    assertThat(toString(), exit, is(0));
    return this;
  }

  /** Also checks what every error owes: a fix, and neither a stack trace nor the password. */
  public Result fails(int code, String... texts) {
    assertThat(toString(), exit, is(code));
    assertThat(err, containsString(". Fix: "));
    assertThat(
        out + err, not(anyOf(containsString("\tat "), containsString(PostgresServer.PASSWORD))));
    return warns(texts);
  }

  public Result warns(String... texts) {
    Stream.of(texts).forEach(text -> assertThat(err, containsString(text)));
    return this;
  }

  public Result prints(String... texts) {
    Stream.of(texts).forEach(text -> assertThat(out, containsString(text)));
    return this;
  }

  public Result quietly() {
    assertThat(err, is(""));
    return this;
  }

  public List<JsonNode> events(String name) {
    return out.lines()
        .map(line -> StateJson.read(line, JsonNode.class, line))
        .filter(event -> name.isEmpty() || event.path("event").asText().equals(name))
        .toList();
  }
}
