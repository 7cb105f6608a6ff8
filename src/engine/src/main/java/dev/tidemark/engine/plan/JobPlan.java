package dev.tidemark.engine.plan;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.cursor.PinnedIncrement;
import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Everything that a job decides before it reads. Retries use the same plan.
 *
 * @param id distinguishes this plan from one that a runner makes again after losing this one
 * @param startingStates one for each of the flow's keys
 * @param queryPlans empty if there is nothing to do
 * @param splits in the order of their slices; a split's number is its index in this list
 * @param notes the notes to save after the job has committed
 */
public record JobPlan(
    String id,
    List<StartingState> startingStates,
    List<ReadPlan> readPlans,
    List<QueryPlan> queryPlans,
    List<Split> splits,
    List<Problem> warnings,
    List<LoadMetadata.Note> notes)
    implements Serializable {
  /**
   * The part of a slice that one worker reads from one source.
   *
   * @param id the source's own identifier of the split
   */
  public record Split(int number, EntityKey entity, int slice, String id) implements Serializable {}

  public boolean isIdle() {
    return queryPlans.isEmpty();
  }

  /** Whether the job has no rows, and only moves log positions past changes to other tables. */
  public boolean onlyAdvancesLog() {
    return !isIdle() && onlyAdvancesLog(readPlans, queryPlans);
  }

  static boolean onlyAdvancesLog(List<ReadPlan> readPlans, List<QueryPlan> queryPlans) {
    return readPlans.stream()
            .allMatch(read -> read.increment() instanceof ChangeIncrement log && !log.hasChanges())
        && queryPlans.stream()
            .flatMap(query -> query.sinkPlans().stream())
            .noneMatch(SinkPlan::publishesWithoutRows);
  }

  /** Whether the source of an external flow has nothing new, so that its position stays. */
  public boolean keepsPosition() {
    return readPlans.stream().anyMatch(read -> read.increment() instanceof PinnedIncrement)
        && startingStates.get(0).positions().size() == 1;
  }

  public boolean sharesSnapshot() {
    return readPlans.stream().anyMatch(read -> read.snapshot() != null);
  }

  public int slices() {
    return readPlans.stream().mapToInt(ReadPlan::slices).max().orElse(1);
  }

  public ReadPlan readPlan(EntityKey entity) {
    return readPlans.stream()
        .filter(read -> read.entity().equals(entity))
        .findFirst()
        .orElseThrow();
  }

  public List<SinkPlan> sinkPlans() {
    return queryPlans.stream().flatMap(queryPlan -> queryPlan.sinkPlans().stream()).toList();
  }

  /** Leaves out the sinks that can get no row, because their only source has no split. */
  public List<SinkPlan> sinksToStage() {
    Set<EntityKey> read = splits.stream().map(Split::entity).collect(toSet());
    return sinkPlans().stream()
        .filter(
            sink ->
                sink.publishesWithoutRows()
                    || !sink.output().isRowWise()
                    || read.stream().anyMatch(sink.output()::reads))
        .toList();
  }

  /** How many splits may run at once without exceeding any connection's {@code max_concurrency}. */
  public int concurrency() {
    return readPlans.stream().mapToInt(this::concurrency).min().orElse(1);
  }

  /** A split holds one connection to its source, and one to each sink of that source. */
  private int concurrency(ReadPlan read) {
    Map<String, Integer> queries = new HashMap<>();
    Map<String, Integer> limits = new HashMap<>();
    List<ConnectionSpec> used = new ArrayList<>(List.of(read.input().read().connection()));
    for (SinkPlan sink : sinkPlans()) {
      if (sink.output().reads(read.entity())
          && sink.output().has(Capability.STAGES_OVER_CONNECTION)) {
        used.add(sink.output().write().connection());
      }
    }
    for (ConnectionSpec connection : used) {
      queries.merge(connection.name(), 1, Integer::sum);
      limits.put(connection.name(), connection.options().get(ConnectionSpec.MAX_CONCURRENCY));
    }
    limits.replaceAll((name, limit) -> limit / queries.getOrDefault(name, 1));
    return Math.max(1, Collections.min(limits.values()));
  }

  /** The report of a job that had nothing to do. */
  public JobReport idleReport() {
    Map<String, JobReport.Read> reads = new TreeMap<>();
    readPlans.forEach(read -> reads.put(read.input().stateKey(), read.report(0, 1, List.of())));
    return new JobReport(reads, Map.of(), 0, false, warnings, null);
  }
}
