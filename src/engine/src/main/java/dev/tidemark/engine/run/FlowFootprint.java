package dev.tidemark.engine.run;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.SupportsOverlap;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a flow reads and writes, for deciding whether it may be planned before earlier flows end.
 *
 * @param reads the names of the stores that it reads
 * @param writes the names of the stores that it writes
 * @param targets each target's store, with the last part of its name
 * @param maxConcurrency the lowest limit among its connections
 */
record FlowFootprint(
    Set<String> reads, Set<String> writes, Set<String> targets, int maxConcurrency) {
  /** Empty for a flow that must run alone, because it may take many jobs or shares a change log. */
  static Optional<FlowFootprint> of(Flow flow, Backends backends) {
    List<ConnectionSpec> sources =
        flow.inputs().stream().map(input -> input.read().connection()).toList();
    List<ConnectionSpec> sinks =
        flow.outputs().stream().map(output -> output.write().connection()).toList();
    List<ConnectionSpec> all = Stream.concat(sources.stream(), sinks.stream()).toList();
    if (flow.isWindowed()
        || flow.needsWholeSlices()
        || flow.inputs().stream()
            .anyMatch(input -> input.followsLog() || input.read().sync().isAuto())
        || sources.stream().anyMatch(source -> source.has(Capability.READS_FILES))
        || sinks.stream().anyMatch(sink -> sink.has(Capability.PREPARE_TASKS))
        || !all.stream().allMatch(each -> backends.connector(each) instanceof SupportsOverlap)) {
      return Optional.empty();
    }
    Function<ConnectionSpec, String> storeOf =
        each -> ((SupportsOverlap) backends.connector(each)).storeName(each);
    Function<WriteSpec, String> targetOf =
        write ->
            storeOf.apply(write.connection())
                + " "
                + Identifiers.fold(write.entity().substring(write.entity().lastIndexOf('.') + 1));
    return Optional.of(
        new FlowFootprint(
            sources.stream().map(storeOf).collect(toSet()),
            sinks.stream().map(storeOf).collect(toSet()),
            flow.outputs().stream().map(FlowOutput::write).map(targetOf).collect(toSet()),
            all.stream()
                .mapToInt(each -> each.options().get(ConnectionSpec.MAX_CONCURRENCY))
                .min()
                .orElse(1)));
  }

  /** Whether either flow could see the other's rows, or both could write one table. */
  boolean conflictsWith(FlowFootprint other) {
    return !Collections.disjoint(reads, other.writes)
        || !Collections.disjoint(writes, other.reads)
        || !Collections.disjoint(targets, other.targets);
  }
}
