package dev.tidemark.cli.output;

import static dev.tidemark.cli.output.DisplayFormat.count;
import static dev.tidemark.cli.output.DisplayFormat.number;
import static dev.tidemark.cli.output.DisplayFormat.time;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.api.FlowResult;
import dev.tidemark.api.RunResult;
import dev.tidemark.api.SinkResult;
import dev.tidemark.api.SourceResult;
import dev.tidemark.api.Status;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Shows a live line while rows move, then one line for each sink. Problems go to standard error.
 */
public final class TextReporter extends Reporter {
  private final boolean repeats;
  private boolean hasNoPipeline;
  private boolean hidesIdleFlows;
  private final List<String> summary = new ArrayList<>();
  private final Set<Problem> reported = ConcurrentHashMap.newKeySet();

  /** {@code repeats} says whether the run was asked to load slice after slice. */
  public TextReporter(Terminal terminal, BooleanSupplier cancelled, boolean repeats) {
    super(terminal, cancelled, Duration.ofMillis(150));
    this.repeats = repeats;
  }

  /** Prints nothing for a flow that has neither failed nor changed anything. */
  public TextReporter hidingIdleFlows() {
    hidesIdleFlows = true;
    return this;
  }

  @Override
  public void jobDetached(String runId, Optional<String> jobId, List<String> entities) {
    String names = String.join(", ", entities);
    summary.add(
        jobId
            .map(
                id ->
                    "Submitted the job "
                        + id
                        + " for "
                        + names
                        + ". 'tidemark runs' shows its result as "
                        + runId
                        + ".")
            .orElse("Wrote the job for " + names + "."));
  }

  @Override
  public void runStarted(String runId, List<String> pipelines) {
    hasNoPipeline = pipelines.isEmpty();
  }

  @Override
  public synchronized void flowStarted(List<String> sources, List<String> sinks) {
    super.flowStarted(sources, sinks);
    terminal.status(String.join(", ", sources.isEmpty() ? sinks : sources) + ": planning");
  }

  @Override
  void showProgress(Meter meter) {
    long rate = meter.rows() * 1000 / Math.max(1, meter.elapsed().toMillis());
    String line = meter.entity() + ": " + count(meter.rows(), "row") + ", " + number(rate) + "/s";
    if (meter.expected() > meter.rows() && rate > 0) {
      Duration left = Duration.ofMillis((meter.expected() - meter.rows()) * 1000 / rate);
      line += ", " + 100 * meter.rows() / meter.expected() + "%, about " + time(left) + " left";
    }
    int workers = splitsByWorker().size();
    terminal.status(line + (workers > 1 ? ", on " + workers + " workers" : ""));
  }

  @Override
  public void publishing(String sink) {
    terminal.status(sink + ": publishing");
  }

  @Override
  public void changesRead(String connection, long changes) {
    if (isDue()) {
      terminal.status(connection + ": reading the log, " + count(changes, "change"));
    }
  }

  @Override
  public void warn(Problem problem) {
    if (reported.add(problem)) {
      terminal.report(problem);
    }
  }

  @Override
  public void flowFinished(FlowResult flow) {
    flow.errors().forEach(this::warn);
    if (hidesIdleFlows
        && flow.errors().isEmpty()
        && flow.sinks().stream()
            .allMatch(sink -> sink.inserted() + sink.updated() + sink.deleted() == 0)) {
      return;
    }
    for (SourceResult source : flow.sources()) {
      if (source.autoChoice() != null) {
        summary.add(source.name() + ": 'mode: auto' reads it " + source.autoChoice());
      }
    }
    for (SinkResult sink : flow.sinks()) {
      summary.add(sink.name() + ": " + (flow.started() ? describe(flow, sink) : "skipped"));
    }
    String entities =
        flow.sources().stream()
            .filter(SourceResult::isIncremental)
            .map(SourceResult::name)
            .collect(joining(", "));
    if (!flow.started() || flow.failure() != null || entities.isEmpty()) {
      return;
    }
    String slices = count(flow.slices(), "slice");
    if (!flow.sources().stream().allMatch(SourceResult::caughtUp)) {
      summary.add(
          entities
              + (repeats
                  ? ": stopped by --max-runs after " + slices + "; more remain"
                  : ": loaded " + slices + "; more remain, which --until-caught-up would load"));
    } else if (repeats || flow.slices() > 1) {
      summary.add(entities + ": caught up after " + slices);
    }
  }

  private static String describe(FlowResult flow, SinkResult sink) {
    StringJoiner line = new StringJoiner("; ");
    if (sink.status() != Status.SUCCESS) {
      boolean unread = flow.sources().stream().anyMatch(source -> source.status() == Status.FAILED);
      line.add(
          sink.status() == Status.FAILED || unread
              ? "FAILED"
              : flow.slices() > 0 ? "stopped" : "skipped");
    }
    long read = sink.sources().stream().mapToLong(SourceResult::rows).sum();
    RowCounts counts = new RowCounts(sink.inserted(), sink.updated(), sink.deleted(), 0);
    line.add(number(read) + " read, " + DisplayFormat.changes(counts));
    List<SourceResult> incremental =
        sink.sources().stream().filter(SourceResult::isIncremental).toList();
    for (SourceResult source : incremental) {
      String before = requireNonNullElse(source.watermarkBefore(), "none");
      String after = requireNonNullElse(source.watermark(), "none");
      String owner = incremental.size() > 1 ? "of " + source.name() + " " : "";
      line.add("watermark " + owner + (before.equals(after) ? "stays " : before + " -> ") + after);
    }
    return line.add(time(flow.duration())).toString();
  }

  @Override
  public void runFinished(RunResult result) {
    terminal.flush();
    if (hasNoPipeline && result.flows().isEmpty() && !hidesIdleFlows) {
      terminal.print("No pipeline has a sink, so there is nothing to load.");
    }
    summary.forEach(terminal::print);
  }
}
