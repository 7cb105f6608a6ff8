package dev.tidemark.api;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * What a run did.
 *
 * @param runId its id in {@code tidemark runs}
 * @param flows in the order that they ran
 */
public record RunResult(
    String runId, List<FlowResult> flows, List<Problem> warnings, Duration duration) {
  /** The code that {@code tidemark run} exits with. It is 0 if there is no error. */
  public int exitCode() {
    return ErrorCode.exitCodeOf(errors());
  }

  public List<Problem> errors() {
    return flows.stream().flatMap(flow -> flow.errors().stream()).toList();
  }

  public List<SourceResult> sources() {
    return flows.stream().flatMap(flow -> flow.sources().stream()).toList();
  }

  public List<SinkResult> sinks() {
    return flows.stream().flatMap(flow -> flow.sinks().stream()).toList();
  }

  /**
   * The sink with a name such as {@code mart.orders}.
   *
   * @throws NoSuchElementException if the run had no such sink
   */
  public SinkResult sink(String name) {
    return sinks().stream()
        .filter(sink -> sink.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new NoSuchElementException("the run had no sink " + name));
  }
}
