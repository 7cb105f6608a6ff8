package dev.tidemark.pipelines.run;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.core.type.Column;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.util.List;
import java.util.Optional;

/**
 * Gives each entity with {@code mode: auto} the mode that state records, or else the best that it
 * can have.
 */
public record AutoModeResolver(Backends backends, ProgressListener observer) {
  public Flow settle(Flow flow) {
    Flow settled = flow;
    for (FlowInput input : flow.inputs()) {
      if (input.read().sync().isAuto()) {
        Flow before = settled;
        FlowInput chosen =
            Retries.get(
                observer,
                () ->
                    FailureContext.of(input.read())
                        .get(() -> recorded(input).orElseGet(() -> best(before, input))));
        settled = before.with(chosen);
        settled.requireFittingSinks();
        warnOfUnused(input, chosen);
      }
    }
    return settled;
  }

  private Optional<FlowInput> recorded(FlowInput input) {
    EntityState state;
    try (StateStore store = backends.state()) {
      state = store.read(input.key().toString());
    }
    EntityProgress progress = state.intent() == null ? state.committed() : state.intent().next();
    EntityProgress.Basis track = progress.track();
    if (track == null) {
      return progress.sinks().isEmpty() ? Optional.empty() : Optional.of(input.as("full", null));
    }
    if (track.isLog()) {
      return Optional.of(input.as("cdc", null));
    }
    return Optional.of(
        input.as(
            "incremental",
            track.mode() != null
                ? null
                : input.read().sync().options().find(SyncOptions.CURSOR).orElse(track.cursor())));
  }

  private FlowInput best(Flow flow, FlowInput input) {
    FlowInput byLog = input.as("cdc", null);
    if (isAllowed(flow, byLog) && isCaptured(flow, byLog)) {
      return byLog;
    }
    String given = input.read().sync().options().find(SyncOptions.CURSOR).orElse(null);
    boolean isTable = Connectors.of(input.read().connection()).writesTables();
    Optional<FlowInput> incremental =
        given == null && isTable
            ? rowVersion(input).map(column -> input.as("incremental", column))
            : Optional.of(input.as("incremental", given));
    return incremental
        .filter(each -> isAllowed(flow, each))
        .orElseGet(() -> input.as("full", null));
  }

  private boolean isAllowed(Flow flow, FlowInput candidate) {
    try {
      backends.source(candidate.read()).close();
      flow.with(candidate).requireFittingSinks();
      return true;
    } catch (TidemarkException refused) {
      return false;
    }
  }

  private boolean isCaptured(Flow flow, FlowInput input) {
    try (ChangeLog log = backends.log(input.read()).orElse(null)) {
      return log != null
          && log.needs(List.of(input.read())).isEmpty()
          && (flow.outputsOf(input).stream()
                  .allMatch(output -> output.write().onDelete() == OnDelete.IGNORE)
              || !log.key(input.read()).isEmpty());
    }
  }

  private Optional<String> rowVersion(FlowInput input) {
    try (Source source = backends.source(input.read())) {
      return source.describe().columns().columns().stream()
          .filter(column -> CursorType.of(column).equals(Optional.of(CursorType.ROWVERSION)))
          .map(Column::name)
          .findFirst();
    }
  }

  private void warnOfUnused(FlowInput written, FlowInput chosen) {
    List<String> unused =
        written.read().sync().options().values().keySet().stream()
            .filter(
                name ->
                    !name.equals(SyncOptions.CURSOR.name())
                        && !chosen.read().sync().options().values().containsKey(name))
            .map(Problem::show)
            .toList();
    if (!unused.isEmpty()) {
      observer.warn(
          new Problem(
              ErrorCode.MODE_CHOSEN,
              written.key()
                  + " is read "
                  + chosen.manner()
                  + ", which makes no use of "
                  + String.join(", ", unused),
              written.read().sync().options().place(),
              "remove what is not needed, or name the mode that you want"));
    }
  }
}
