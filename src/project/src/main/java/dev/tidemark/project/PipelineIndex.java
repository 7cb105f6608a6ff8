package dev.tidemark.project;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.project.mirror.MirrorExpansion;
import dev.tidemark.project.mirror.MirrorFailure;
import dev.tidemark.project.mirror.MirrorTable;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.sql.PipelineSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;

/**
 * Finds what the names on a command line stand for: a pipeline, a mirror, or a table of a mirror.
 *
 * @param mirrors how many mirrors the project has
 */
public record PipelineIndex(
    List<PipelineSpec> pipelines, List<Flow> flows, int mirrors, MirrorExpansion expansion) {
  /**
   * What some names have chosen.
   *
   * @param pipelines the names of the chosen pipelines; empty if all or none are chosen
   * @param failures the chosen tables of mirrors that have no pipeline in this run
   */
  public record Selection(List<String> pipelines, List<Flow> flows, List<MirrorFailure> failures) {}

  /**
   * Why a flow must not run now, if it reads a table that a mirror could not plan. The flow would
   * lack the mirror's settings, such as its excluded columns, and would move the state without its
   * sink.
   */
  public Optional<Problem> obstacleOf(Flow flow) {
    return expansion.failures().stream()
        .filter(failure -> flow.inputs().stream().anyMatch(input -> failure.concerns(input.key())))
        .map(MirrorFailure::problem)
        .findFirst();
  }

  /** With no name, everything is chosen. */
  public Selection select(Collection<String> names) {
    if (names.isEmpty()) {
      return new Selection(List.of(), flows, expansion.failures());
    }
    List<String> chosen = names.stream().flatMap(name -> pipelinesNamed(name).stream()).toList();
    return new Selection(
        chosen,
        flows.stream().filter(flow -> !Collections.disjoint(flow.pipelines(), chosen)).toList(),
        expansion.failures().stream()
            .filter(
                failure ->
                    failure.table() == null
                        ? names.stream().anyMatch(failure::isNamed)
                        : chosen.contains(failure.table().pipeline()))
            .toList());
  }

  private List<String> pipelinesNamed(String name) {
    List<String> known = new ArrayList<>(pipelines.stream().map(PipelineSpec::name).toList());
    if (known.contains(name)) {
      if (flows.stream().noneMatch(flow -> flow.pipelines().contains(name))) {
        throw TidemarkException.usage(
            "the pipeline " + Problem.quote(name) + " leads to no sink",
            "begin it with INSERT INTO {{ sink(...) }}, or ref() it from one that has a sink");
      }
      return List.of(name);
    }
    List<MirrorTable> tables = tablesNamed(name);
    if (tables.isEmpty()
        && expansion.failures().stream().noneMatch(failure -> failure.isNamed(name))) {
      expansion
          .tables()
          .forEach(table -> Collections.addAll(known, table.mirror(), table.source().entity()));
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          "the project has no pipeline "
              + (mirrors > 0 ? "or mirrored table " : "")
              + Problem.quote(name),
          NameSuggestions.among(name, new LinkedHashSet<>(known)));
    }
    return tables.stream().map(MirrorTable::pipeline).toList();
  }

  /**
   * A mirror's name wins over that of a table. A name that fits two different tables is refused.
   */
  private List<MirrorTable> tablesNamed(String name) {
    List<MirrorTable> ofMirror =
        expansion.tables().stream().filter(table -> table.mirror().equals(name)).toList();
    if (!ofMirror.isEmpty()) {
      return ofMirror;
    }
    List<MirrorTable> tables =
        expansion.tables().stream().filter(table -> table.isNamed(name)).toList();
    List<String> sources =
        tables.stream().map(table -> table.source().toString()).distinct().toList();
    if (sources.size() > 1 && !sources.contains(name)) {
      throw TidemarkException.usage(
          Problem.quote(name) + " names more than one table",
          "write one of " + String.join(", ", sources));
    }
    return tables.stream()
        .filter(table -> sources.size() == 1 || table.source().toString().equals(name))
        .toList();
  }

  /**
   * The keys in state that a name stands for. A name that is no mirror or mirrored table is a key
   * itself.
   */
  public List<String> keysOf(String name) {
    List<String> keys =
        tablesNamed(name).stream().map(table -> table.source().toString()).distinct().toList();
    return keys.isEmpty() || flows.stream().anyMatch(flow -> flow.keys().contains(name))
        ? List.of(name)
        : keys;
  }

  /** The same, for a verb that takes one entity. */
  public String keyOf(String name) {
    List<String> keys = keysOf(name);
    if (keys.size() > 1) {
      throw TidemarkException.usage(
          Problem.quote(name)
              + " is a mirror of "
              + keys.size()
              + " tables, and this verb takes one",
          "name a table, such as " + keys.get(0));
    }
    return keys.get(0);
  }
}
