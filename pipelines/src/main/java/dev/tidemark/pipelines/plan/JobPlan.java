package dev.tidemark.pipelines.plan;

import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.JobReport;
import dev.tidemark.pipelines.log.ChangeIncrement;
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
 * @param baselines one for each of the flow's keys
 * @param feeds none if there is nothing to do
 * @param splits in the order of their slices; each one's number is its place here
 * @param notes what to remember once the job has committed
 */
public record JobPlan(
    String id,
    List<StartingState> baselines,
    List<ReadPlan> readings,
    List<QueryPlan> feeds,
    List<Split> splits,
    List<Problem> warnings,
    List<LoadMetadata.Note> notes)
    implements Serializable {
  /**
   * One query of one source.
   *
   * @param where what the source needs in order to find it
   */
  public record Split(int number, EntityKey entity, int slice, String where)
      implements Serializable {}

  public boolean isIdle() {
    return feeds.isEmpty();
  }

  /** Whether it only moves positions in change logs, past changes to other tables. */
  public boolean onlyMoves() {
    return !isIdle()
        && readings.stream()
            .allMatch(
                reading ->
                    reading.increment() instanceof ChangeIncrement replay && !replay.hasChanges())
        && targets().stream().noneMatch(SinkPlan::due);
  }

  public int slices() {
    return readings.stream().mapToInt(ReadPlan::slices).max().orElse(1);
  }

  public ReadPlan reading(EntityKey entity) {
    return readings.stream()
        .filter(reading -> reading.input().key().equals(entity))
        .findFirst()
        .orElseThrow();
  }

  public List<SinkPlan> targets() {
    return feeds.stream().flatMap(feed -> feed.targets().stream()).toList();
  }

  /** How many splits may run at once, so that no connection has more queries than it allows. */
  public int concurrency() {
    Map<String, Integer> queries = new HashMap<>();
    Map<String, Integer> limits = new HashMap<>();
    Stream<ConnectionSpec> sources =
        readings.stream().map(reading -> reading.input().read().connection()).distinct();
    Stream<ConnectionSpec> tables =
        targets().stream()
            .map(SinkPlan::output)
            .filter(FlowOutput::isTable)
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
    readings.forEach(
        reading -> reads.put(reading.input().key().toString(), reading.report(0, 1, List.of())));
    return new JobReport(reads, Map.of(), 0, false, warnings, null);
  }
}
