package dev.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.JobFailure;
import dev.tidemark.pipelines.run.FlowOutcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;

/**
 * A live line while rows move, then one line for each sink. Warnings and errors go to standard
 * error.
 */
public final class TextReporter extends Reporter {
  private final boolean repeats;
  private final List<String> summary = new ArrayList<>();
  private final Set<Problem> errors = new HashSet<>();

  /** {@code repeats} says whether the run was asked to load slice after slice. */
  public TextReporter(Terminal terminal, boolean repeats) {
    super(terminal, Duration.ofMillis(150));
    this.repeats = repeats;
  }

  @Override
  public void runStarted(List<Flow> flows) {
    if (flows.isEmpty()) {
      summary.add("No pipeline has a sink, so there is nothing to load.");
    }
  }

  @Override
  void begin(Flow flow) {
    terminal.status(String.join(", ", flow.keys()) + ": planning");
  }

  @Override
  void progress(Meter meter) {
    long rate = meter.rows() * 1000 / Math.max(1, meter.elapsed().toMillis());
    String line =
        meter.entity()
            + ": "
            + DisplayFormat.count(meter.rows(), "row")
            + ", "
            + DisplayFormat.number(rate)
            + "/s";
    if (meter.expected() > meter.rows() && rate > 0) {
      line +=
          ", "
              + 100 * meter.rows() / meter.expected()
              + "%, about "
              + DisplayFormat.time(
                  Duration.ofMillis((meter.expected() - meter.rows()) * 1000 / rate))
              + " left";
    }
    terminal.status(
        line + (splitsByWorker().size() > 1 ? ", on " + splitsByWorker().size() + " workers" : ""));
  }

  @Override
  void publishing(String sink) {
    terminal.status(sink + ": publishing");
  }

  @Override
  void spooled(String connection, long changes) {
    terminal.status(connection + ": reading the log, " + DisplayFormat.count(changes, "change"));
  }

  @Override
  void warning(Problem warning) {
    terminal.report(warning);
  }

  @Override
  public void skipped(Flow flow) {
    flow.outputs().forEach(output -> summary.add(output.key() + ": skipped"));
  }

  @Override
  public void completed(FlowOutcome result) {
    JobFailure failure = result.failure();
    result.errors().stream().filter(errors::add).forEach(terminal::report);
    result.flow().inputs().stream()
        .filter(input -> input.read().sync().wasChosen())
        .forEach(input -> summary.add(input.key() + ": 'mode: auto' reads it " + input.manner()));
    result.flow().outputs().forEach(output -> summary.add(line(result, output)));
    String entities =
        result.flow().inputs().stream()
            .filter(FlowInput::isIncremental)
            .map(input -> input.key().toString())
            .collect(joining(", "));
    String slices = DisplayFormat.count(result.slices(), "slice");
    if (failure != null || entities.isEmpty()) {
      return;
    }
    if (!result.caughtUp()) {
      summary.add(
          entities
              + (repeats
                  ? ": stopped by --max-runs after " + slices + "; more remain"
                  : ": loaded " + slices + "; more remain, which --until-caught-up would load"));
    } else if (repeats || result.slices() > 1) {
      summary.add(entities + ": caught up after " + slices);
    }
  }

  private static String line(FlowOutcome result, FlowOutput output) {
    RowCounts counts = result.sinks().getOrDefault(output.key(), RowCounts.NONE);
    long read =
        result.flow().inputs().stream()
            .filter(input -> output.reads(input.key()))
            .mapToLong(input -> result.of(input).rows())
            .sum();
    Status status = statusOf(result, output);
    StringJoiner line = new StringJoiner("; ", output.key() + ": ", "");
    if (status != Status.SUCCESS) {
      boolean unread =
          result.flow().inputs().stream()
              .anyMatch(input -> statusOf(result, input) == Status.FAILED);
      line.add(
          status == Status.FAILED || unread
              ? "FAILED"
              : result.slices() > 0 ? "stopped" : "skipped");
    }
    line.add(DisplayFormat.number(read) + " read, " + DisplayFormat.changes(counts));
    List<FlowInput> increments = result.flow().incrementsOf(output);
    for (FlowInput input : increments) {
      FlowOutcome.SourceOutcome source = result.of(input);
      line.add(
          "watermark "
              + (increments.size() > 1 ? "of " + input.key() + " " : "")
              + (Objects.equals(source.before(), source.after())
                  ? "stays "
                  : DisplayFormat.value(source.before()) + " -> ")
              + DisplayFormat.value(source.after()));
    }
    return line.add(DisplayFormat.time(result.took())).toString();
  }

  @Override
  public void runCompleted(int exitCode) {
    summary.forEach(terminal::print);
  }
}
