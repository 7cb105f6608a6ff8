package dev.tidemark.api;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.run.FlowOutcome;
import dev.tidemark.project.mirror.MirrorFailure;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.SyncOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns what the engine knows of a flow into a {@link FlowResult}. */
final class FlowResults {
  private FlowResults() {}

  static FlowResult skipped(Flow flow) {
    return of(new FlowOutcome(flow, Map.of(), Map.of(), 0, Duration.ZERO, null, List.of()), false);
  }

  /** A table of a mirror that failed before its mode was chosen. */
  static FlowResult of(MirrorFailure failure) {
    List<SourceResult> sources =
        List.of(new SourceResult(failure.key(), Status.FAILED, "auto", null, 0, null, null, false));
    List<SinkResult> sinks =
        Stream.ofNullable(failure.table())
            .map(
                table ->
                    new SinkResult(table.target().toString(), Status.SKIPPED, 0, 0, 0, sources))
            .toList();
    return new FlowResult(true, sources, sinks, 0, Duration.ZERO, failure.problem(), List.of());
  }

  static FlowResult of(FlowOutcome outcome, boolean started) {
    Map<EntityKey, SourceResult> sources = new LinkedHashMap<>();
    for (FlowInput input : outcome.flow().inputs()) {
      FlowOutcome.SourceOutcome read = outcome.of(input);
      SyncOptions sync = input.read().sync();
      sources.put(
          input.key(),
          new SourceResult(
              input.key().toString(),
              started ? statusOf(outcome, input) : Status.SKIPPED,
              input.bounds() == null ? sync.options().get(SyncOptions.MODE) : "incremental",
              sync.wasChosen() ? input.describeMode() : null,
              read.rows(),
              Objects.toString(read.before(), null),
              Objects.toString(read.after(), null),
              read.caughtUp()));
    }
    List<SinkResult> sinks = new ArrayList<>();
    for (FlowOutput output : outcome.flow().outputs()) {
      RowCounts counts = outcome.sinks().getOrDefault(output.key(), RowCounts.NONE);
      sinks.add(
          new SinkResult(
              output.key(),
              started ? statusOf(outcome, output) : Status.SKIPPED,
              counts.inserted(),
              counts.updated(),
              counts.deleted(),
              sources.keySet().stream().filter(output::reads).map(sources::get).toList()));
    }
    Problem failure = outcome.failure() == null ? null : outcome.failure().problem();
    return new FlowResult(
        started,
        List.copyOf(sources.values()),
        List.copyOf(sinks),
        outcome.slices(),
        outcome.duration(),
        failure,
        outcome.failedChecks());
  }

  /** A source has failed only if it is blamed. A failure that blames nothing fails every part. */
  private static Status statusOf(FlowOutcome outcome, FlowInput input) {
    JobFailure failure = outcome.failure();
    if (failure == null || failure.problem().code() == ErrorCode.BUSY) {
      return failure == null ? Status.SUCCESS : Status.SKIPPED;
    }
    if (outcome.flow().outputs().stream()
        .anyMatch(output -> output.key().equals(failure.blamed()))) {
      return outcome.of(input).rows() > 0 ? Status.SUCCESS : Status.SKIPPED;
    }
    return failure.blamed() == null || failure.blamed().equals(input.key().toString())
        ? Status.FAILED
        : Status.SKIPPED;
  }

  private static Status statusOf(FlowOutcome outcome, FlowOutput output) {
    JobFailure failure = outcome.failure();
    if (failure == null) {
      return Status.SUCCESS;
    }
    if (output.key().equals(failure.blamed())
        || (failure.blamed() == null && failure.problem().code() != ErrorCode.BUSY)) {
      return Status.FAILED;
    }
    return outcome.sinks().containsKey(output.key()) && outcome.slices() == 0
        ? Status.SUCCESS
        : Status.SKIPPED;
  }
}
