package dev.tidemark.pipelines.run;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.Sync;
import dev.tidemark.core.type.Column;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.Input;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.Observer;
import dev.tidemark.pipelines.job.Party;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.Progress;
import dev.tidemark.state.StateStore;
import java.util.List;
import java.util.Optional;

/**
 * Gives each entity with {@code mode: auto} the mode that state records, or else the best that it
 * can have.
 */
public record Modes(Backends backends, Observer observer) {
  public Flow settle(Flow flow) {
    Flow settled = flow;
    for (Input input : flow.inputs()) {
      if (input.read().sync().isAuto()) {
        Flow before = settled;
        Input chosen =
            Retries.get(
                observer,
                () ->
                    Party.of(input.read())
                        .get(() -> recorded(input).orElseGet(() -> best(before, input))));
        settled = before.with(chosen);
        settled.requireFittingSinks();
        warnOfUnused(input, chosen);
      }
    }
    return settled;
  }

  private Optional<Input> recorded(Input input) {
    EntityState state;
    try (StateStore store = backends.state()) {
      state = store.read(input.key().toString());
    }
    Progress progress = state.intent() == null ? state.committed() : state.intent().next();
    Progress.Track track = progress.track();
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
                : input.read().sync().options().find(Sync.CURSOR).orElse(track.cursor())));
  }

  private Input best(Flow flow, Input input) {
    Input byLog = input.as("cdc", null);
    if (isAllowed(flow, byLog) && isCaptured(flow, byLog)) {
      return byLog;
    }
    String given = input.read().sync().options().find(Sync.CURSOR).orElse(null);
    boolean isTable = Connectors.of(input.read().connection()).writesTables();
    Optional<Input> incremental =
        given == null && isTable
            ? rowVersion(input).map(column -> input.as("incremental", column))
            : Optional.of(input.as("incremental", given));
    return incremental
        .filter(each -> isAllowed(flow, each))
        .orElseGet(() -> input.as("full", null));
  }

  private boolean isAllowed(Flow flow, Input candidate) {
    try {
      backends.source(candidate.read()).close();
      flow.with(candidate).requireFittingSinks();
      return true;
    } catch (TidemarkException refused) {
      return false;
    }
  }

  private boolean isCaptured(Flow flow, Input input) {
    try (ChangeLog log = backends.log(input.read()).orElse(null)) {
      return log != null
          && log.needs(List.of(input.read())).isEmpty()
          && (flow.outputsOf(input).stream()
                  .allMatch(output -> output.write().onDelete() == OnDelete.IGNORE)
              || !log.key(input.read()).isEmpty());
    }
  }

  private Optional<String> rowVersion(Input input) {
    try (Source source = backends.source(input.read())) {
      return source.describe().columns().columns().stream()
          .filter(column -> CursorType.of(column).equals(Optional.of(CursorType.ROWVERSION)))
          .map(Column::name)
          .findFirst();
    }
  }

  private void warnOfUnused(Input written, Input chosen) {
    List<String> unused =
        written.read().sync().options().values().keySet().stream()
            .filter(
                name ->
                    !name.equals(Sync.CURSOR.name())
                        && !chosen.read().sync().options().values().containsKey(name))
            .map(Problem::show)
            .toList();
    if (!unused.isEmpty()) {
      observer.warn(
          new Problem(
              Code.MODE_CHOSEN,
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
