package dev.tidemark.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.api.FlowResult;
import dev.tidemark.api.RunResult;
import dev.tidemark.api.SinkResult;
import dev.tidemark.api.SourceResult;
import dev.tidemark.api.Status;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Prints one JSON object a line on standard output. The field names are part of the public
 * contract.
 */
public final class JsonReporter extends Reporter {
  private static final String SOURCE = "SourceLoad";
  private static final String SINK = "SinkWrite";

  private volatile String runId = "";
  private boolean isDetached;

  public JsonReporter(Terminal terminal, BooleanSupplier cancelled) {
    super(terminal, cancelled, Duration.ofSeconds(1));
  }

  @Override
  public void jobDetached(String id, Optional<String> jobId, List<String> entities) {
    runId = id;
    isDetached = true;
    ObjectNode event = event("job_submitted").put("jobId", jobId.orElse(null));
    entities.forEach(event.putArray("entities")::add);
    emit(event);
  }

  @Override
  public void runStarted(String id, List<String> pipelines) {
    runId = id;
    ObjectNode event = event("run_started");
    pipelines.forEach(event.putArray("pipelines")::add);
    emit(event);
  }

  @Override
  public synchronized void flowStarted(List<String> sources, List<String> sinks) {
    super.flowStarted(sources, sinks);
    sources.forEach(source -> emit(node("node_started", SOURCE, source)));
    sinks.forEach(sink -> emit(node("node_started", SINK, sink)));
  }

  @Override
  void showProgress(Meter meter) {
    emit(
        withWorkers(node("node_progress", SOURCE, meter.entity()))
            .put("rows", meter.rows())
            .put("estimatedRows", meter.expected() == 0 ? null : meter.expected()));
  }

  private ObjectNode withWorkers(ObjectNode event) {
    splitsByWorker().forEach(event.putObject("splitsByWorker")::put);
    return event;
  }

  @Override
  public void warn(Problem warning) {
    emit("warning", warning);
  }

  @Override
  public void flowFinished(FlowResult flow) {
    for (SourceResult source : flow.sources()) {
      ObjectNode event =
          completion(SOURCE, source.name(), flow, source.status(), source.rows(), List.of(source));
      event.put("mode", source.mode()).put("watermarkBefore", source.watermarkBefore());
      emit(flow.started() ? withWorkers(event) : event);
    }
    for (SinkResult sink : flow.sinks()) {
      long rows = sink.inserted() + sink.updated();
      emit(
          completion(SINK, sink.name(), flow, sink.status(), rows, sink.sources())
              .put("inserted", sink.inserted())
              .put("updated", sink.updated())
              .put("deleted", sink.deleted()));
    }
    flow.failedChecks().forEach(problem -> emit("check_failed", problem));
    flow.errors().forEach(terminal::report);
  }

  private ObjectNode completion(
      String kind,
      String name,
      FlowResult flow,
      Status status,
      long rows,
      List<SourceResult> sources) {
    Problem failure = flow.failure();
    Problem error =
        failure != null && (status == Status.FAILED || failure.code() == ErrorCode.BUSY)
            ? failure
            : null;
    List<SourceResult> incremental = sources.stream().filter(SourceResult::isIncremental).toList();
    return node("node_completed", kind, name)
        .put("status", status.name().toLowerCase(Locale.ROOT))
        .put("rows", rows)
        .put("durationMs", flow.duration().toMillis())
        .put("errorCode", error == null ? null : error.code().id())
        .put("errorMessage", error == null ? null : error.message())
        .put("watermark", incremental.size() == 1 ? incremental.get(0).watermark() : null)
        .put(
            "caughtUp",
            incremental.isEmpty() ? null : incremental.stream().allMatch(SourceResult::caughtUp));
  }

  @Override
  public void runFinished(RunResult result) {
    if (isDetached) {
      // Only the run history can say how a detached run has ended.
      return;
    }
    emit(
        event("run_completed")
            .put("status", result.exitCode() == 0 ? "success" : "failed")
            .put("exitCode", result.exitCode())
            .put("durationMs", result.duration().toMillis()));
  }

  private ObjectNode node(String event, String kind, String name) {
    return event(event).put("kind", kind).put("name", name);
  }

  private ObjectNode event(String name) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("event", name)
        .put("at", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
        .put("runId", runId);
  }

  private void emit(String name, Problem problem) {
    emit(event(name).put("code", problem.code().id()).put("message", problem.message()));
  }

  private void emit(ObjectNode event) {
    terminal.print(event.toString());
  }
}
