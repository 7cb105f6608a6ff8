package dev.tidemark.project.mirror;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.CommitGroup;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Plans the copy of each table of one mirror. A table that fails stops only the tables that foreign
 * keys tie to it.
 */
final class MirrorPlanner {
  private final MirrorSpec mirror;
  private final MirrorContext context;
  private final Backends backends;
  private final TableInventory inventory;
  private final Function<MirrorTable, EntityState> states;
  private final Map<EntityKey, TableCopyPlanner> planners = new LinkedHashMap<>();
  private final Map<EntityKey, TableCopyPlanner.Choice> choices = new HashMap<>();
  private final Map<MirrorTable, Problem> failures = new LinkedHashMap<>();
  private final Set<String> columnNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  MirrorPlanner(
      MirrorSpec mirror,
      MirrorContext context,
      Backends backends,
      TableInventory inventory,
      Function<MirrorTable, EntityState> states) {
    this.mirror = mirror;
    this.context = context;
    this.backends = backends;
    this.inventory = inventory;
    this.states = states;
  }

  List<TableCopy> plan(TableSelector selector) {
    List<SupportsForeignKeys.ForeignKey> keys = foreignKeys(selector.tables());
    CommitGroups groups = new CommitGroups(keys, mirror.place());
    for (MirrorTable table : selector.tables()) {
      groups.refusalOf(table.target()).ifPresent(problem -> failures.put(table, problem));
      attempt(
          table,
          () ->
              choose(
                  table,
                  describe(selector.listingOf(table)),
                  groups.of(table.target()).isPresent()));
    }
    passDeletesDown(keys);
    requireExcludedColumns();
    List<TableCopy> copies = new ArrayList<>();
    for (TableCopyPlanner planner : planners.values()) {
      attempt(
          planner.table(), () -> copies.add(copyOf(planner, groups.of(planner.table().target()))));
    }
    failWholeGroups(selector.tables(), groups);
    copies.removeIf(copy -> failures.containsKey(copy.table()));
    return copies;
  }

  Map<MirrorTable, Problem> failures() {
    return failures;
  }

  /** The tables that are copied in full and not in the mirror's mode, by the reason. */
  Map<String, List<String>> tablesByObstacle() {
    Map<String, List<String>> tables = new LinkedHashMap<>();
    planners.forEach(
        (target, planner) ->
            Optional.ofNullable(choices.get(target))
                .map(TableCopyPlanner.Choice::obstacle)
                .ifPresent(
                    why ->
                        tables
                            .computeIfAbsent(why, absent -> new ArrayList<>())
                            .add(planner.table().source().toString())));
    return tables;
  }

  private void attempt(MirrorTable table, Runnable step) {
    try {
      if (!failures.containsKey(table)) {
        step.run();
      }
    } catch (TidemarkException e) {
      if (TableInventory.isOfServer(e)) {
        // This throws if the server is gone. Otherwise only the table is locked.
        inventory.tables();
      }
      failures.put(table, e.problem());
      choices.remove(table.target());
    }
  }

  private void choose(MirrorTable table, SourceTable source, boolean isTied) {
    columnNames.addAll(source.columns().names());
    TableCopyPlanner planner =
        new TableCopyPlanner(mirror, context, backends, table, source, states.apply(table), isTied);
    choices.put(table.target(), planner.choose());
    planners.put(table.target(), planner);
  }

  /**
   * A child that then deletes too may be the parent of others, so this repeats until nothing
   * changes.
   */
  private void passDeletesDown(List<SupportsForeignKeys.ForeignKey> keys) {
    Set<EntityKey> changed = new HashSet<>();
    for (int before = -1; before < changed.size(); ) {
      before = changed.size();
      for (SupportsForeignKeys.ForeignKey key : keys) {
        TableCopyPlanner.Choice parent = choices.get(key.parent());
        TableCopyPlanner.Choice child = choices.get(key.child());
        if (parent != null
            && child != null
            && parent.deletes()
            && child.isByCursor()
            && changed.add(key.child())) {
          TableCopyPlanner planner = requireNonNull(planners.get(key.child()));
          attempt(
              planner.table(), () -> choices.put(key.child(), planner.chooseUnderDeletingParent()));
        }
      }
    }
  }

  /**
   * Without one table, the deletes of its parents could cascade into rows that it would have moved.
   */
  private void failWholeGroups(List<MirrorTable> tables, CommitGroups groups) {
    Map<String, Problem> byGroup = new HashMap<>();
    failures.forEach(
        (table, problem) ->
            groups
                .of(table.target())
                .ifPresent(group -> byGroup.putIfAbsent(group.name(), problem)));
    for (MirrorTable table : tables) {
      groups
          .of(table.target())
          .map(group -> byGroup.get(group.name()))
          .ifPresent(problem -> failures.putIfAbsent(table, problem));
    }
  }

  private SourceTable describe(SupportsDiscovery.Table table) {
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

  private TableCopy copyOf(TableCopyPlanner planner, Optional<CommitGroup> group) {
    MirrorTable table = planner.table();
    SourceTable source = planner.source();
    TableCopyPlanner.Choice choice = requireNonNull(choices.get(table.target()));
    TableRule rule = mirror.ruleFor(table.name());
    TableConstraints constraints =
        rule.copiesConstraints()
            ? inventory.constraints(source, mirror.to())
            : new TableConstraints(
                source.hasKey() ? source.key() : List.of(), List.of(), List.of(), Map.of());
    FlowInput input = new FlowInput(context.read(table.source(), choice.read().mapping()), null);
    WriteSpec write =
        context.write(table.target(), choice.write().mapping()).withSourceConstraints(constraints);
    if (group.isPresent()) {
      write
          .options()
          .refuse(
              "to a table that no foreign key ties to another",
              Option.ignored("publish_connections"));
    }
    Schema columns =
        input.read().options().has(ReadSpec.QUERY)
            ? source.columns()
            : SourceProjection.availableOf(input, source.columns());
    return new TableCopy(
        table,
        choice.read().mapping(),
        group.map(write::withCommitGroup).orElse(write),
        columns,
        rule.options().find(TableRule.SELECT).orElse(null),
        rule.options().placeOf(TableRule.SELECT),
        rule.options().has(TableRule.NAMING),
        mirror.from().connector().equals(mirror.to().connector()));
  }

  private void requireExcludedColumns() {
    for (String name : mirror.all().read().names(ReadSpec.EXCLUDE_COLUMNS)) {
      if (!columnNames.contains(name) && failures.isEmpty() && !planners.isEmpty()) {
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
