package dev.tidemark.cli.metrics;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.state.RunRecord;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sums up what the runs did to each entity and sink. Lag is worked out when the metrics are read.
 */
final class EntityMetrics implements MultiCollector {
  private final Map<Labels, Double> rowsRead = new HashMap<>();
  private final Map<Labels, Double> rowsWritten = new HashMap<>();
  private final Map<Labels, Double> rowsDeleted = new HashMap<>();
  private final Map<Labels, Double> failures = new HashMap<>();
  private final Map<Labels, Double> failing = new HashMap<>();
  private final Map<Labels, Double> lastSuccess = new HashMap<>();
  private final Map<Labels, Double> completeUpTo = new HashMap<>();
  private final Map<Labels, Double> retainedBytes = new HashMap<>();
  private final String project;

  EntityMetrics(String project) {
    this.project = project;
  }

  private Labels labelsOf(String entity) {
    return Labels.of("project", project, "entity", entity);
  }

  /**
   * Takes the times from a run of an earlier process. Counters start at zero, as Prometheus
   * expects.
   */
  synchronized void recall(RunRecord run) {
    for (RunRecord.Entity entity : run.entities()) {
      Labels labels = labelsOf(entity.key());
      if (entity.status().equals("success")) {
        lastSuccess.merge(
            labels,
            seconds(
                run.lastRunOf(entity)
                    .plusMillis(entity.lastRunAt() == null ? run.durationMs() : 0)),
            Math::max);
      }
      run.completeUpTo(entity)
          .ifPresent(time -> completeUpTo.merge(labels, seconds(time), Math::max));
    }
  }

  synchronized void add(RunRecord run, List<Flow> flows) {
    recall(run);
    Map<String, RowCounts> written = new HashMap<>();
    for (RunRecord.Entity entity : run.entities()) {
      Labels labels = labelsOf(entity.key());
      double failed = entity.status().equals("failed") ? 1 : 0;
      rowsRead.merge(labels, (double) entity.rows(), Double::sum);
      failures.merge(labels, failed, Double::sum);
      failing.put(labels, failed);
      // An alert on the age of this must also fire for an entity that has never been loaded.
      lastSuccess.putIfAbsent(labels, 0.0);
      written.putAll(entity.sinks());
    }
    for (Flow flow : flows) {
      for (FlowOutput output : flow.outputs()) {
        String entity =
            output.query().sources().stream()
                .findFirst()
                .map(EntityKey::toString)
                .orElse(flow.mainKey());
        Labels labels = labelsOf(entity).add("sink", output.key());
        RowCounts counts = written.getOrDefault(output.key(), RowCounts.NONE);
        rowsWritten.merge(labels, (double) (counts.inserted() + counts.updated()), Double::sum);
        rowsDeleted.merge(labels, (double) counts.deleted(), Double::sum);
      }
    }
  }

  synchronized void setRetainedBytes(String entity, long bytes) {
    retainedBytes.put(labelsOf(entity), (double) bytes);
  }

  /** Forgets the entities that the project no longer has, whose lag would grow for ever. */
  synchronized void retain(Set<String> entities) {
    Stream.of(
            rowsRead,
            rowsWritten,
            rowsDeleted,
            failures,
            failing,
            lastSuccess,
            completeUpTo,
            retainedBytes)
        .forEach(
            values -> values.keySet().removeIf(labels -> !entities.contains(labels.get("entity"))));
  }

  private static double seconds(Instant time) {
    return time.toEpochMilli() / 1000.0;
  }

  @Override
  public synchronized MetricSnapshots collect() {
    double now = seconds(Instant.now());
    Map<Labels, Double> lag = new HashMap<>(completeUpTo);
    lag.replaceAll((labels, time) -> Math.max(0, now - time));
    return MetricSnapshots.of(
        counter("tidemark_rows_read", "Rows read that were new to a sink.", rowsRead),
        counter("tidemark_rows_written", "Rows inserted or updated.", rowsWritten),
        counter("tidemark_rows_deleted", "Rows deleted.", rowsDeleted),
        counter("tidemark_failures", "Runs in which the entity failed.", failures),
        gauge("tidemark_failing", "1 if the entity's last run failed.", failing),
        gauge(
            "tidemark_last_success_timestamp_seconds",
            "When the entity's last successful run ended.",
            lastSuccess),
        gauge(
            "tidemark_lag_seconds",
            "How long ago the sinks were last known to have all rows of the source.",
            lag),
        gauge(
            "tidemark_retained_log_bytes",
            "The size of the change log that the source keeps.",
            retainedBytes));
  }

  private static MetricSnapshot counter(String name, String help, Map<Labels, Double> values) {
    CounterSnapshot.Builder counter = CounterSnapshot.builder().name(name).help(help);
    values.forEach(
        (labels, value) ->
            counter.dataPoint(
                CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value)
                    .build()));
    return counter.build();
  }

  private static MetricSnapshot gauge(String name, String help, Map<Labels, Double> values) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
    values.forEach(
        (labels, value) ->
            gauge.dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value)
                    .build()));
    return gauge.build();
  }
}
