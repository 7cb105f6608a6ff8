package dev.tidemark.project.mirror;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.log.ChangeLogGroup;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Lists one mirror's source, and compares it with the tables that state knows. */
final class MirrorExpander {
  private final MirrorSpec mirror;
  private final MirrorContext context;
  private final Backends backends;
  private final Map<String, EntityState> states = new HashMap<>();
  private MirrorExpansion result = MirrorExpansion.empty();

  MirrorExpander(MirrorSpec mirror, MirrorContext context, Backends backends) {
    this.mirror = mirror;
    this.context = context;
    this.backends = backends;
  }

  MirrorExpansion expand() {
    Consumer<Problem> notices = WaitNotices.listener();
    ProgressListener listener =
        new ProgressListener() {
          @Override
          public void warn(Problem warning) {
            notices.accept(warning);
          }
        };
    RetrySettings retry = RetrySettings.of(mirror.from(), Options.of(Map.of(), mirror.place()));
    try {
      backends.askState(StateStore::list).forEach(state -> states.put(state.key(), state));
      Retries.get(listener, new FailureContext(mirror.name(), mirror.place(), retry), this::list);
    } catch (FailureContext.Failure e) {
      if (e.problem().code().exitCode() == ErrorCode.USAGE.exitCode()) {
        throw (TidemarkException) requireNonNull(e.getCause());
      }
      failAll(e.problem());
    } catch (TidemarkException e) {
      failAll(e.problem());
    }
    return result;
  }

  private void failAll(Problem problem) {
    result = MirrorExpansion.empty();
    List<MirrorTable> loaded = loadedTables();
    result.tables().addAll(loaded);
    loaded.forEach(table -> fail(table, problem));
    if (loaded.isEmpty()) {
      result.failures().add(new MirrorFailure(mirror, null, problem));
    }
  }

  private void fail(MirrorTable table, Problem problem) {
    result.failures().add(new MirrorFailure(mirror, table, problem.orAt(mirror.place())));
    if (!ChangeLogGroup.positionsOf(stateOf(table)).isEmpty()) {
      TableSettings read = mirror.ruleFor(table.name()).read();
      new ProblemCollector()
          .attempt(() -> context.read(table.source(), read.mapping()))
          .ifPresent(result.heldReads()::add);
    }
  }

  private EntityState stateOf(MirrorTable table) {
    String key = table.source().toString();
    return states.getOrDefault(key, EntityState.absent(key));
  }

  /** The tables that state shows as copied by this mirror. */
  private List<MirrorTable> loadedTables() {
    String from = mirror.from().name() + ".";
    String to = mirror.to().name() + ".";
    List<MirrorTable> loaded = new ArrayList<>();
    for (EntityState state : new TreeMap<>(states).values()) {
      EntityProgress progress = state.intent() == null ? state.committed() : state.intent().next();
      String sink =
          progress.sinks().keySet().stream()
              .filter(key -> key.startsWith(to))
              .findFirst()
              .orElse(null);
      if (sink != null && state.key().startsWith(from)) {
        EntityKey source =
            new EntityKey(mirror.from().name(), state.key().substring(from.length()));
        EntityKey target = new EntityKey(mirror.to().name(), sink.substring(to.length()));
        new ProblemCollector()
            .attempt(() -> TableName.parse(source.entity(), mirror.place()))
            .filter(mirror::includes)
            .ifPresent(name -> loaded.add(new MirrorTable(mirror.name(), name, source, target)));
      }
    }
    return loaded;
  }

  private MirrorExpansion list() {
    result = MirrorExpansion.empty();
    try (TableInventory inventory =
        new TableInventory(context.connector(mirror.from()), mirror.from())) {
      TableSelector selector = new TableSelector(mirror, inventory.tables());
      List<MirrorTable> loaded = loadedTables();
      result.warnings().addAll(selector.check(loaded));
      result.tables().addAll(selector.tables());
      MirrorPlanner planner =
          new MirrorPlanner(mirror, context, backends, inventory, this::stateOf);
      result.copies().addAll(planner.plan(selector));
      planner.failures().forEach(this::fail);
      result
          .warnings()
          .addAll(
              new MirrorNotices(mirror)
                  .of(selector.tables(), loaded, states.keySet(), planner.tablesByObstacle()));
    }
    return result;
  }
}
