package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Column;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Chooses the mode of each entity with {@code mode: auto}: the mode that state records, or else the
 * best mode that the source and the sinks allow.
 */
public record AutoModeResolver(Backends backends, ProgressListener listener) {
  public Flow resolve(Flow flow) {
    Flow resolved = flow;
    for (FlowInput input : flow.inputs()) {
      if (input.read().sync().isAuto()) {
        Flow before = resolved;
        Supplier<FlowInput> choose = () -> recorded(input).orElseGet(() -> best(before, input));
        FlowInput chosen = Retries.get(listener, FailureContext.of(input.read()), choose);
        resolved = before.with(chosen);
        resolved.checkWriteStrategies();
        warnOfUnused(input, chosen);
      }
    }
    return resolved;
  }

  private Optional<FlowInput> recorded(FlowInput input) {
    EntityState state = backends.readState(input.stateKey());
    EntityProgress progress = state.intent() == null ? state.committed() : state.intent().next();
    EntityProgress.Basis basis = progress.track();
    if (basis == null) {
      return progress.sinks().isEmpty() ? Optional.empty() : Optional.of(input.as("full", null));
    }
    if (basis.isLog()) {
      return Optional.of(input.as("cdc", null));
    }
    String cursor = input.syncOptions().find(SyncOptions.CURSOR).orElse(basis.cursor());
    return Optional.of(input.as("incremental", basis.mode() == null ? cursor : null));
  }

  private FlowInput best(Flow flow, FlowInput input) {
    FlowInput byLog = input.as("cdc", null);
    if (isAllowed(flow, byLog) && isCaptured(flow, byLog)) {
      return byLog;
    }
    String given = input.syncOptions().find(SyncOptions.CURSOR).orElse(null);
    boolean isTable = !input.read().connection().has(Capability.READS_FILES);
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
      flow.with(candidate).checkWriteStrategies();
      return true;
    } catch (TidemarkException refused) {
      return false;
    }
  }

  private boolean isCaptured(Flow flow, FlowInput input) {
    try (ChangeLog log = backends.log(input.read()).orElse(null)) {
      boolean ignoresDeletes =
          flow.outputsOf(input).stream().allMatch(out -> out.write().onDelete() == OnDelete.IGNORE);
      return log != null
          && log.missingPrerequisites(List.of(input.read())).isEmpty()
          && (ignoresDeletes || !log.key(input.read()).isEmpty());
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

  private void warnOfUnused(FlowInput declared, FlowInput chosen) {
    List<String> unused =
        declared.syncOptions().values().keySet().stream()
            .filter(name -> !name.equals(SyncOptions.CURSOR.name()))
            .filter(name -> !chosen.syncOptions().values().containsKey(name))
            .map(Problem::quote)
            .toList();
    if (!unused.isEmpty()) {
      listener.warn(
          new Problem(
              ErrorCode.MODE_CHOSEN,
              declared.key()
                  + " is read "
                  + chosen.describeMode()
                  + ", which makes no use of "
                  + String.join(", ", unused),
              declared.syncOptions().place(),
              "remove what is not needed, or name the mode that you want"));
    }
  }
}
