package dev.tidemark.engine.flow;

import static java.util.stream.Collectors.toMap;

import dev.tidemark.engine.query.ExternalQuery;
import dev.tidemark.engine.query.Query;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.CommitGroup;
import dev.tidemark.spi.spec.WriteSpec;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The sources that some queries share or join, and all their sinks. They commit together.
 *
 * @param outputs tables come first, because a table may reject rows that a folder would accept
 */
public record Flow(List<FlowInput> inputs, List<FlowOutput> outputs) implements Serializable {
  /** The keys of the flow's state records. A query without a source uses its own name. */
  public List<String> keys() {
    return inputs.isEmpty()
        ? List.of("pipeline:" + outputs.get(0).query().name())
        : inputs.stream().map(FlowInput::stateKey).toList();
  }

  /** The key that identifies the flow. It is the same in each job of the flow. */
  public String mainKey() {
    return inputs.stream()
        .filter(FlowInput::isIncremental)
        .map(FlowInput::stateKey)
        .sorted()
        .findFirst()
        .orElseGet(() -> Collections.min(keys()));
  }

  /**
   * Whether a user's own Beam pipeline takes the rows. Only such a flow can be without a sink,
   * because it may write through Beam's own transforms.
   */
  public boolean isExternal() {
    return outputs.stream().allMatch(output -> output.query() instanceof ExternalQuery);
  }

  /** The command that loads an input again from the start. */
  public String refreshCommand(FlowInput input) {
    return isExternal()
        ? ExternalQuery.refreshCommand(input.stateKey())
        : outputsOf(input).get(0).refreshCommand();
  }

  /** Whether any query or check must see a whole slice at once. */
  public boolean needsWholeSlices() {
    return outputs.stream().anyMatch(output -> !output.isRowWise() || output.isChecked());
  }

  public List<FlowOutput> outputsOf(FlowInput input) {
    return outputs.stream().filter(output -> output.reads(input.key())).toList();
  }

  /** How to write each of the flow's sinks, by key. */
  public Map<String, WriteSpec> writes() {
    return outputs.stream().collect(toMap(FlowOutput::key, FlowOutput::write));
  }

  /** Whether foreign keys tie a sink of this source to others, so that they need one instant. */
  public boolean feedsCommitGroup(FlowInput input) {
    return inputs.size() > 1
        && outputsOf(input).stream().anyMatch(output -> output.write().commitGroup().isPresent());
  }

  /**
   * Whether a source is read in full into tables that only refer to others. Such a read must not be
   * newer than that of the parents, or it could have children of rows that the commit lacks.
   */
  public boolean isLeafInFull(FlowInput input) {
    return feedsCommitGroup(input)
        && !input.isIncremental()
        && inputs.stream().anyMatch(FlowInput::isIncremental)
        && outputsOf(input).stream()
            .noneMatch(
                output -> output.write().commitGroup().filter(CommitGroup::isParent).isPresent());
  }

  public boolean isWindowed() {
    return inputs.stream().anyMatch(FlowInput::isWindowed);
  }

  /** The inputs that are read from a change log. */
  public List<FlowInput> logs() {
    return inputs.stream().filter(FlowInput::followsLog).toList();
  }

  /** Returns this flow with the input of the same key replaced. */
  public Flow with(FlowInput changed) {
    return new Flow(
        inputs.stream().map(input -> input.key().equals(changed.key()) ? changed : input).toList(),
        outputs);
  }

  /** Refuses sinks that would lose or double rows, given how their sources are read. */
  public void checkWriteStrategies() {
    ProblemCollector problems = new ProblemCollector();
    for (FlowOutput output : outputs) {
      WriteStrategyValidator validator = new WriteStrategyValidator(output);
      incrementalInputsOf(output).forEach(input -> problems.check(() -> validator.check(input)));
    }
    problems.throwIfAny();
  }

  /** The incremental inputs that an output's query reads. */
  public List<FlowInput> incrementalInputsOf(FlowOutput output) {
    return inputs.stream()
        .filter(input -> input.isIncremental() && output.reads(input.key()))
        .toList();
  }

  /** The names of the flow's pipelines, and of the pipelines that they refer to. */
  public List<String> pipelines() {
    return outputs.stream()
        .flatMap(output -> output.query().withRefs().stream())
        .map(Query::name)
        .distinct()
        .toList();
  }

  /** Returns this flow with only the outputs that have an incremental source, and their inputs. */
  public Flow incrementsOnly() {
    List<FlowOutput> kept =
        outputs.stream().filter(output -> !incrementalInputsOf(output).isEmpty()).toList();
    Predicate<FlowInput> isRead = input -> kept.stream().anyMatch(out -> out.reads(input.key()));
    return new Flow(inputs.stream().filter(isRead).toList(), kept);
  }
}
