package dev.tidemark.project.mirror;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeLogGroup;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.CommitGroup;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Lists one mirror's source, and plans the copy of each table. A table that fails does not stop the
 * others.
 */
final class MirrorExpander {
  private final MirrorSpec mirror;
  private final MirrorContext context;
  private final Backends backends;
  private final Map<String, EntityState> states = new HashMap<>();
  private final Map<String, List<String>> byObstacle = new LinkedHashMap<>();
  private final Set<String> columnNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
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
      result.failures().add(new MirrorFailure(mirror.name(), null, problem));
    }
  }

  private void fail(MirrorTable table, Problem problem) {
    result.failures().add(new MirrorFailure(mirror.name(), table, problem.orAt(mirror.place())));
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
    byObstacle.clear();
    try (TableInventory inventory =
        new TableInventory(context.connector(mirror.from()), mirror.from())) {
      TableSelector selector = new TableSelector(mirror, inventory.tables());
      List<MirrorTable> loaded = loadedTables();
      result.warnings().addAll(selector.check(loaded));
      result.tables().addAll(selector.tables());
      CommitGroups groups = new CommitGroups(foreignKeys(selector.tables()), mirror.place());
      for (MirrorTable table : selector.tables()) {
        try {
          groups
              .refusalOf(table.target())
              .ifPresent(
                  problem -> {
                    throw new TidemarkException(problem);
                  });
          Optional<CommitGroup> group = groups.of(table.target());
          TableCopy copy =
              plan(
                  table,
                  describe(inventory, selector.listingOf(table)),
                  inventory,
                  group.isPresent());
          result.copies().add(group.map(copy::inGroup).orElse(copy));
        } catch (TidemarkException e) {
          if (TableInventory.isOfServer(e)) {
            // This throws if the server is gone. Otherwise only the table is locked.
            inventory.tables();
          }
          fail(table, e.problem());
        }
      }
      requireExcludedColumns();
      result
          .warnings()
          .addAll(
              new MirrorNotices(mirror).of(selector.tables(), loaded, states.keySet(), byObstacle));
    }
    return result;
  }

  private SourceTable describe(TableInventory inventory, SupportsDiscovery.Table table) {
    try {
      return inventory.describe(table);
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.READ_FAILED) {
        throw e;
      }
      throw new TidemarkException(
              ErrorCode.READ_FAILED,
              "cannot read "
                  + mirror.from().name()
                  + "."
                  + table.entity()
                  + ": "
                  + e.problem().what(),
              "let the connection's user read the table, or add it to the mirror's 'exclude'")
          .because(e);
    }
  }

  private List<SupportsForeignKeys.ForeignKey> foreignKeys(List<MirrorTable> tables) {
    if (!(context.connector(mirror.to()) instanceof SupportsForeignKeys target)) {
      return List.of();
    }
    ConfigNode.Mapping none = ConfigNode.Mapping.empty(mirror.place());
    List<WriteSpec> writes =
        tables.stream()
            .flatMap(
                table ->
                    new ProblemCollector()
                        .attempt(() -> context.write(table.target(), none)).stream())
            .toList();
    return writes.isEmpty() ? List.of() : target.foreignKeys(writes);
  }

  private TableCopy plan(
      MirrorTable table, SourceTable source, TableInventory inventory, boolean isTied) {
    columnNames.addAll(source.columns().names());
    TableRule rule = mirror.ruleFor(table.name());
    TableCopyPlanner.Choice choice =
        new TableCopyPlanner(mirror, context, backends, table, source, stateOf(table), isTied)
            .choose();
    TableConstraints constraints =
        rule.copiesConstraints()
            ? inventory.constraints(source, mirror.to())
            : new TableConstraints(
                source.hasKey() ? source.key() : List.of(), List.of(), List.of(), Map.of());
    FlowInput input = new FlowInput(context.read(table.source(), choice.read().mapping()), null);
    WriteSpec write =
        context.write(table.target(), choice.write().mapping()).withSourceConstraints(constraints);
    Schema columns =
        input.read().options().has(ReadSpec.QUERY)
            ? source.columns()
            : SourceProjection.availableOf(input, source.columns());
    if (choice.obstacle() != null) {
      byObstacle
          .computeIfAbsent(choice.obstacle(), why -> new ArrayList<>())
          .add(table.source().toString());
    }
    return new TableCopy(
        table,
        choice.read().mapping(),
        write,
        columns,
        rule.options().find(TableRule.SELECT).orElse(null),
        rule.options().placeOf(TableRule.SELECT),
        rule.options().has(TableRule.NAMING),
        mirror.from().connector().equals(mirror.to().connector()));
  }

  private void requireExcludedColumns() {
    for (String name : mirror.all().read().names(ReadSpec.EXCLUDE_COLUMNS)) {
      if (!columnNames.contains(name)
          && result.failures().isEmpty()
          && !result.copies().isEmpty()) {
        throw new TidemarkException(
            ErrorCode.UNKNOWN_NAME,
            "no table of the mirror "
                + Problem.quote(mirror.name())
                + " has the excluded column "
                + Problem.quote(name),
            mirror
                .all()
                .read()
                .mapping()
                .get(ReadSpec.EXCLUDE_COLUMNS.name())
                .orElseThrow()
                .place(),
            NameSuggestions.among(name, columnNames));
      }
    }
  }
}
