package dev.tidemark.engine.plan;

import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that a job has decided before it reads. Retries work from the same plan.
 *
 * @param id tells it from a plan that a runner has made again after losing this one
 * @param startingStates one for each of the flow's keys
 * @param queryPlans none if there is nothing to do
 * @param splits in the order of their slices; each one's number is its place here
 * @param notes what to remember once the job has committed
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
   * One query of one source.
   *
   * @param id what the source needs in order to find it
   */
  public record Split(int number, EntityKey entity, int slice, String id) implements Serializable {}

  public boolean isIdle() {
    return queryPlans.isEmpty();
  }

  /** Whether it only moves positions in change logs, past changes to other tables. */
  public boolean onlyAdvancesLog() {
    return !isIdle() && onlyAdvancesLog(readPlans, queryPlans);
  }

  static boolean onlyAdvancesLog(List<ReadPlan> readPlans, List<QueryPlan> queryPlans) {
    return readPlans.stream()
            .allMatch(
                readPlan ->
                    readPlan.increment() instanceof ChangeIncrement replay && !replay.hasChanges())
        && queryPlans.stream()
            .flatMap(queryPlan -> queryPlan.sinkPlans().stream())
            .noneMatch(SinkPlan::publishesWithoutRows);
  }

  public int slices() {
    return readPlans.stream().mapToInt(ReadPlan::slices).max().orElse(1);
  }

  public ReadPlan readPlan(EntityKey entity) {
    return readPlans.stream()
        .filter(readPlan -> readPlan.input().key().equals(entity))
        .findFirst()
        .orElseThrow();
  }

  public List<SinkPlan> sinkPlans() {
    return queryPlans.stream().flatMap(queryPlan -> queryPlan.sinkPlans().stream()).toList();
  }

  /** How many splits may run at once, so that no connection has more queries than it allows. */
  public int concurrency() {
    Map<String, Integer> queries = new HashMap<>();
    Map<String, Integer> limits = new HashMap<>();
    Stream<ConnectionSpec> sources =
        readPlans.stream().map(readPlan -> readPlan.input().read().connection()).distinct();
    Stream<ConnectionSpec> tables =
        sinkPlans().stream()
            .map(SinkPlan::output)
            .filter(output -> output.has(Capability.STAGES_OVER_CONNECTION))
            .map(output -> output.write().connection());
    Stream.concat(sources, tables)
        .forEach(
            connection -> {
              queries.merge(connection.name(), 1, Integer::sum);
              limits.put(
                  connection.name(), connection.options().get(ConnectionSpec.MAX_CONCURRENCY));
            });
    return Math.max(
        1,
        limits.entrySet().stream()
            .mapToInt(limit -> limit.getValue() / queries.getOrDefault(limit.getKey(), 1))
            .min()
            .orElse(1));
  }

  /** The report of a job that had nothing to do. */
  public JobReport idleReport() {
    Map<String, JobReport.Read> reads = new TreeMap<>();
    readPlans.forEach(
        readPlan -> reads.put(readPlan.input().key().toString(), readPlan.report(0, 1, List.of())));
    return new JobReport(reads, Map.of(), 0, false, warnings, null);
  }
}
