package dev.tidemark.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.run.FlowOutcome;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** One JSON object a line on standard output. Its field names are part of the public contract. */
public final class JsonReporter extends Reporter {
  private static final String SOURCE = "SourceLoad";
  private static final String SINK = "SinkWrite";

  private final RunIdentity run;

  public JsonReporter(Terminal terminal, RunIdentity run) {
    super(terminal, Duration.ofSeconds(1));
    this.run = run;
  }

  @Override
  public void runStarted(List<Flow> flows) {
    ObjectNode event = event("run_started");
    flows.stream()
        .flatMap(flow -> flow.pipelines().stream())
        .distinct()
        .forEach(event.putArray("pipelines")::add);
    emit(event);
  }

  @Override
  void begin(Flow flow) {
    flow.inputs().forEach(input -> emit(node("node_started", SOURCE, input.key().toString())));
    flow.outputs().forEach(output -> emit(node("node_started", SINK, output.key())));
  }

  @Override
  void progress(Meter meter) {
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
  void warning(Problem warning) {
    emit(event("warning").put("code", warning.code().id()).put("message", warning.message()));
  }

  @Override
  public void skipped(Flow flow) {
    FlowOutcome none = new FlowOutcome(flow, Map.of(), Map.of(), 0, Duration.ZERO, null, List.of());
    flow.inputs().forEach(input -> emit(source(none, input, Status.SKIPPED)));
    flow.outputs().forEach(output -> emit(sink(none, output, Status.SKIPPED)));
  }

  @Override
  public void completed(FlowOutcome result) {
    result
        .flow()
        .inputs()
        .forEach(input -> emit(withWorkers(source(result, input, statusOf(result, input)))));
    result.flow().outputs().forEach(output -> emit(sink(result, output, statusOf(result, output))));
    result
        .stale()
        .forEach(
            problem ->
                emit(
                    event("check_failed")
                        .put("code", problem.code().id())
                        .put("message", problem.message())));
    result.errors().forEach(terminal::report);
  }

  private ObjectNode source(FlowOutcome result, FlowInput input, Status status) {
    FlowOutcome.SourceOutcome source = result.of(input);
    return completion(
            SOURCE,
            input.key().toString(),
            result,
            status,
            source.rows(),
            Stream.of(input).filter(FlowInput::isIncremental).toList())
        .put(
            "mode",
            input.bounds() == null
                ? input.read().sync().options().get(SyncOptions.MODE)
                : "incremental")
        .put("watermarkBefore", Objects.toString(source.before(), null));
  }

  private ObjectNode sink(FlowOutcome result, FlowOutput output, Status status) {
    RowCounts counts = result.sinks().getOrDefault(output.key(), RowCounts.NONE);
    return completion(
            SINK,
            output.key(),
            result,
            status,
            counts.inserted() + counts.updated(),
            result.flow().incrementsOf(output))
        .put("inserted", counts.inserted())
        .put("updated", counts.updated())
        .put("deleted", counts.deleted());
  }

  private ObjectNode completion(
      String kind,
      String name,
      FlowOutcome result,
      Status status,
      long rows,
      List<FlowInput> increments) {
    JobFailure failure = result.failure();
    Problem error =
        failure != null && (status == Status.FAILED || failure.problem().code() == ErrorCode.BUSY)
            ? failure.problem()
            : null;
    return node("node_completed", kind, name)
        .put("status", status.name().toLowerCase(Locale.ROOT))
        .put("rows", rows)
        .put("durationMs", result.took().toMillis())
        .put("errorCode", error == null ? null : error.code().id())
        .put("errorMessage", error == null ? null : error.message())
        .put(
            "watermark",
            increments.size() == 1
                ? Objects.toString(result.of(increments.get(0)).after(), null)
                : null)
        .put(
            "caughtUp",
            increments.isEmpty()
                ? null
                : increments.stream().allMatch(input -> result.of(input).caughtUp()));
  }

  @Override
  public void runCompleted(int exitCode) {
    emit(
        event("run_completed")
            .put("status", exitCode == 0 ? "success" : "failed")
            .put("exitCode", exitCode)
            .put("durationMs", runTime().toMillis()));
  }

  private ObjectNode node(String event, String kind, String name) {
    return event(event).put("kind", kind).put("name", name);
  }

  private ObjectNode event(String name) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("event", name)
        .put("at", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
        .put("runId", run.id());
  }

  private void emit(ObjectNode event) {
    terminal.print(event.toString());
  }
}
