package dev.tidemark.engine.flow;

import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.problem.ProblemCollector;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;

/**
 * What one Beam pipeline does: the entities that queries join or share, and all their sinks.
 *
 * @param outputs tables first, because a table may still refuse rows that a folder would take
 */
public record Flow(List<FlowInput> inputs, List<FlowOutput> outputs) implements Serializable {
  /** The keys of its state. A query with no source keeps its commits under its own name. */
  public List<String> keys() {
    return inputs.isEmpty()
        ? List.of("pipeline:" + outputs.get(0).query().name())
        : inputs.stream().map(input -> input.key().toString()).toList();
  }

  /** The key that stands for the whole flow, in each of its jobs. */
  public String mainKey() {
    return inputs.stream()
        .filter(FlowInput::isIncremental)
        .map(input -> input.key().toString())
        .sorted()
        .findFirst()
        .orElseGet(() -> Collections.min(keys()));
  }

  /** Whether any of its SQL or its checks must see a whole slice at once. */
  public boolean needsWholeSlices() {
    return outputs.stream()
        .anyMatch(output -> output.query().route() == QueryRoute.WHOLE || output.isChecked());
  }

  public List<FlowOutput> outputsOf(FlowInput input) {
    return outputs.stream().filter(output -> output.reads(input.key())).toList();
  }

  /** The entities that it reads from a change log. */
  public List<FlowInput> logs() {
    return inputs.stream().filter(FlowInput::followsLog).toList();
  }

  /** This flow with one entity read in another way. */
  public Flow with(FlowInput changed) {
    return new Flow(
        inputs.stream().map(input -> input.key().equals(changed.key()) ? changed : input).toList(),
        outputs);
  }

  /** Refuses sinks that would lose or double rows, given how their sources are read. */
  public void checkWriteStrategies() {
    ProblemCollector problems = new ProblemCollector();
    WriteStrategyValidator.check(this, problems);
    problems.throwIfAny();
  }

  /** The incremental entities that an output is made from. */
  public List<FlowInput> incrementalInputsOf(FlowOutput output) {
    return inputs.stream()
        .filter(input -> input.isIncremental() && output.reads(input.key()))
        .toList();
  }

  /** Its queries, and those that they refer to. */
  public List<String> pipelines() {
    return outputs.stream()
        .flatMap(output -> output.query().withRefs().stream())
        .map(Query::name)
        .distinct()
        .toList();
  }

  /** This flow without the outputs that have no incremental source, and what only those read. */
  public Flow incrementsOnly() {
    List<FlowOutput> kept =
        outputs.stream().filter(output -> !incrementalInputsOf(output).isEmpty()).toList();
    return new Flow(
        inputs.stream()
            .filter(input -> kept.stream().anyMatch(output -> output.reads(input.key())))
            .toList(),
        kept);
  }

  /** Whether it reads an entity that another flow writes. */
  public boolean readsFrom(Flow other) {
    return other.outputs.stream().anyMatch(output -> keys().contains(output.key()));
  }
}
