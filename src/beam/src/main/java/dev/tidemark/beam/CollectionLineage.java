package dev.tidemark.beam;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.values.PCollection;

/** Knows from which collections each collection of a pipeline is computed. */
final class CollectionLineage extends Pipeline.PipelineVisitor.Defaults {
  private final Map<PCollection<?>, Collection<PCollection<?>>> inputs = new HashMap<>();

  private CollectionLineage() {}

  static CollectionLineage of(Pipeline pipeline) {
    CollectionLineage lineage = new CollectionLineage();
    pipeline.traverseTopologically(lineage);
    return lineage;
  }

  @Override
  public void visitPrimitiveTransform(TransformHierarchy.Node node) {
    node.getOutputs().values().forEach(output -> inputs.put(output, node.getInputs().values()));
  }

  /** Whether rows of {@code origin} can reach {@code collection}, perhaps as a side input. */
  boolean dependsOn(PCollection<?> collection, PCollection<?> origin) {
    Set<PCollection<?>> seen = new HashSet<>();
    Deque<PCollection<?>> waiting = new ArrayDeque<>(List.of(collection));
    while (!waiting.isEmpty()) {
      PCollection<?> next = waiting.pop();
      if (seen.add(next)) {
        waiting.addAll(inputs.getOrDefault(next, List.of()));
      }
    }
    return seen.contains(origin);
  }
}
