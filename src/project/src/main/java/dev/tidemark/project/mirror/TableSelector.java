package dev.tidemark.project.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies a mirror's patterns to the tables of its source, and names their copies. */
final class TableSelector {
  private final MirrorSpec mirror;
  private final List<SupportsDiscovery.Table> listed;
  private final List<SupportsDiscovery.Table> chosen;
  private final List<MirrorTable> tables = new ArrayList<>();

  TableSelector(MirrorSpec mirror, List<SupportsDiscovery.Table> listed) {
    this.mirror = mirror;
    this.listed = listed;
    chosen = listed.stream().filter(table -> mirror.includes(nameOf(table))).toList();
    List<String> numbered = TargetNames.distinctNames(chosen);
    for (int i = 0; i < chosen.size(); i++) {
      SupportsDiscovery.Table table = chosen.get(i);
      EntityKey target = new EntityKey(mirror.to().name(), targetOf(table, numbered.get(i)));
      tables.add(
          new MirrorTable(
              mirror.name(),
              nameOf(table),
              new EntityKey(mirror.from().name(), table.entity()),
              target));
    }
  }

  private static TableName nameOf(SupportsDiscovery.Table table) {
    return new TableName(table.schema(), table.name());
  }

  List<MirrorTable> tables() {
    return tables;
  }

  SupportsDiscovery.Table listingOf(MirrorTable table) {
    return chosen.get(tables.indexOf(table));
  }

  private String targetOf(SupportsDiscovery.Table table, String numbered) {
    TableRule rule = mirror.ruleFor(nameOf(table));
    boolean needsSchema =
        mirror.to().has(Capability.NEEDS_SCHEMA)
            || !(table.inDefaultSchema() || table.schema().isEmpty());
    String template =
        rule.options().find(TableRule.NAME).orElse(needsSchema ? "{schema}.{table}" : "{table}");
    boolean isChosenByUser =
        rule.options().has(TableRule.NAME) || rule.options().has(TableRule.NAMING);
    Map<String, String> values =
        Map.of(
            "{schema}",
            rule.rename(mirror.schemaOf(table.schema())),
            "{table}",
            isChosenByUser ? rule.rename(table.name()) : numbered);
    Pattern gap = Pattern.compile("\\{\\w+}");
    return Stream.of(template.split("\\.", -1))
        .map(
            part ->
                gap.matcher(part)
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(requireNonNull(values.get(found.group())))))
        .map(part -> new TableName(null, part).entity())
        .collect(joining("."));
  }

  /**
   * Throws what is wrong with the mirror's patterns and names, and returns the warnings.
   *
   * @param loaded the tables that earlier runs have loaded. A pattern may match one that is gone.
   */
  List<Problem> check(List<MirrorTable> loaded) {
    ProblemCollector problems = new ProblemCollector();
    List<TableName> all = listed.stream().map(TableSelector::nameOf).toList();
    List<TableName> own =
        Stream.concat(tables.stream(), loaded.stream()).map(MirrorTable::name).toList();
    List<TableName> known = Stream.concat(all.stream(), own.stream()).toList();
    List<Problem> warnings = new ArrayList<>();
    for (TablePattern pattern : mirror.tables()) {
      unmatched(pattern, known, ErrorCode.UNKNOWN_NAME, "the pattern").ifPresent(problems::add);
    }
    // Tables such as tmp_* come and go, but a misspelt name would copy what was meant to stay
    // behind.
    for (TablePattern pattern : mirror.exclude()) {
      unmatched(
              pattern,
              all,
              pattern.hasWildcard() ? ErrorCode.UNUSED_PATTERN : ErrorCode.UNKNOWN_NAME,
              "the pattern")
          .ifPresent(pattern.hasWildcard() ? warnings::add : problems::add);
    }
    for (TableRule override : mirror.overrides()) {
      unmatched(override.pattern(), own, ErrorCode.UNKNOWN_NAME, "the override")
          .ifPresent(problems::add);
    }
    problems.throwIfAny();
    if (own.isEmpty()) {
      problems.add(
          ErrorCode.UNKNOWN_NAME,
          "the mirror " + Problem.quote(mirror.name()) + " has no table",
          mirror.place(),
          "check its patterns, the connection's database, and the user's grants");
    }
    requireDistinctTargets(loaded, problems);
    problems.throwIfAny();
    return warnings;
  }

  private Optional<Problem> unmatched(
      TablePattern pattern, List<TableName> among, ErrorCode code, String subject) {
    if (among.stream().anyMatch(table -> mirror.matches(pattern, table))) {
      return Optional.empty();
    }
    List<String> names =
        among.stream()
            .map(table -> mirror.schemaOf(table.schema()) + "." + table.table())
            .distinct()
            .toList();
    return Optional.of(
        new Problem(
            code,
            subject
                + " "
                + Problem.quote(pattern.text())
                + " matches no table for the mirror "
                + Problem.quote(mirror.name()),
            pattern.place(),
            "remove it, or correct it: " + NameSuggestions.among(pattern.text(), names)));
  }

  /** A new table must not get the name of a copy that another table has already filled. */
  private void requireDistinctTargets(List<MirrorTable> loaded, ProblemCollector problems) {
    Set<EntityKey> present = tables.stream().map(MirrorTable::source).collect(toSet());
    Map<String, EntityKey> filledBy = new HashMap<>();
    loaded.stream()
        .filter(table -> present.contains(table.source()))
        .forEach(table -> filledBy.put(Identifiers.fold(table.target().entity()), table.source()));
    Map<String, EntityKey> byFoldedName = new HashMap<>();
    for (MirrorTable table : tables) {
      EntityKey other =
          byFoldedName.putIfAbsent(Identifiers.fold(table.target().entity()), table.source());
      other =
          other == null
              ? filledBy.getOrDefault(Identifiers.fold(table.target().entity()), table.source())
              : other;
      if (!other.equals(table.source())) {
        Options options = mirror.ruleFor(table.name()).options();
        problems.add(
            ErrorCode.CONFLICT,
            "the tables "
                + other.entity()
                + " and "
                + table.source().entity()
                + " are both copied to "
                + table.target(),
            options.placeOf(options.has(TableRule.NAME) ? TableRule.NAME : TableRule.NAMING),
            "give each of them its own 'name' under 'overrides', or exclude one");
      }
    }
  }
}
