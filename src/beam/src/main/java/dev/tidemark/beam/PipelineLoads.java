package dev.tidemark.beam;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.run.ExternalLoad;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Records the reads, the writes and the commits of one pipeline while it is built. A read's plan
 * depends on the sinks of its commit, which are known only later, so they all share one {@link
 * PlanLoads} step.
 */
final class PipelineLoads {
  /** A pipeline holds its instance through that step. */
  private static final Map<Pipeline, WeakReference<PipelineLoads>> BY_PIPELINE =
      new WeakHashMap<>();

  /** A read, with the columns that it had when the pipeline was built. */
  record Source(ExternalFlows project, ExternalFlows.Source spec, Schema columns) {
    String key() {
      return spec.input().stateKey();
    }
  }

  /** A write, with the collection that it takes. */
  record Target(
      ExternalFlows project,
      EntitySettings settings,
      ExternalFlows.Target spec,
      PCollection<Row> rows) {
    String key() {
      return settings.key().toString();
    }
  }

  private final Pipeline pipeline;
  private final Map<String, ExternalLoad> loads = new LinkedHashMap<>();
  private final Map<String, IncrementalRead> reads = new LinkedHashMap<>();
  private final Map<String, Target> writes = new LinkedHashMap<>();
  private @Nullable PCollectionView<JobPlans> plans;

  private PipelineLoads(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  static synchronized PipelineLoads of(Pipeline pipeline) {
    WeakReference<PipelineLoads> known = BY_PIPELINE.get(pipeline);
    PipelineLoads loads = known == null ? null : known.get();
    if (loads == null) {
      loads = new PipelineLoads(pipeline);
      BY_PIPELINE.put(pipeline, new WeakReference<>(loads));
    }
    return loads;
  }

  PCollectionView<JobPlans> plans() {
    if (plans == null) {
      plans = pipeline.apply(new PlanLoads(this));
    }
    return plans;
  }

  /** The loads by the main key of their flows. The map changes as transforms are added. */
  Map<String, ExternalLoad> byKey() {
    return loads;
  }

  ExternalLoad loadOf(Source source) {
    return requireNonNull(loads.get(source.key()));
  }

  void add(IncrementalRead read) {
    Source source = read.source();
    if (reads.putIfAbsent(source.key(), read) != null) {
      throw misuse(
          "the pipeline reads " + source.key() + " twice", "read it once, and use rows() twice");
    }
    loads.put(source.key(), source.project().withoutCommit(source.spec(), source.columns()));
  }

  void add(Target write) {
    if (writes.putIfAbsent(write.key(), write) != null) {
      throw misuse(
          "the pipeline writes " + write.key() + " twice",
          "join the two collections with Flatten, and write them once");
    }
  }

  void add(ExternalLoad commit) {
    Flow flow = commit.job().flow();
    for (String sink : flow.writes().keySet()) {
      if (commitOf(sink).isPresent()) {
        throw misuse("the write to " + sink + " is in two commits", "keep it in one of them");
      }
    }
    if (isCommitted(flow.mainKey())) {
      throw misuse(
          "the read of " + flow.mainKey() + " is committed twice",
          "give all its writes to one TidemarkIO.commit()");
    }
    loads.put(flow.mainKey(), commit);
  }

  private boolean isCommitted(String key) {
    ExternalLoad load = loads.get(key);
    return load != null && load.commits();
  }

  private Optional<Flow> commitOf(String sink) {
    return loads.values().stream()
        .map(load -> load.job().flow())
        .filter(flow -> flow.writes().containsKey(sink))
        .findFirst();
  }

  /** Refuses a pipeline that would stage rows for nothing, or deliver rows on every run. */
  void requireCommits() {
    for (String sink : writes.keySet()) {
      if (commitOf(sink).isEmpty()) {
        throw misuse(
            "the write to " + sink + " is never committed, so its rows would not be published",
            "give it to TidemarkIO.commit(), and apply that to the read or to the pipeline");
      }
    }
    CollectionLineage lineage = CollectionLineage.of(pipeline);
    reads.forEach(
        (key, read) -> {
          if (read.source().spec().input().isIncremental() || isCommitted(key)) {
            requireCommitOf(key, read, lineage);
          }
        });
  }

  private void requireCommitOf(String key, IncrementalRead read, CollectionLineage lineage) {
    for (Target write : writes.values()) {
      if (!commitOf(write.key()).orElseThrow().keys().contains(key)
          && lineage.dependsOn(write.rows(), read.rows())) {
        throw misuse(
            write.key()
                + " gets the rows of "
                + key
                + ", but is not in that read's commit, so it could miss rows or get them twice",
            "apply one commit with all of its writes to that read. A commit moves only one"
                + " watermark, so read any other source of those writes in full, with no commit");
      }
    }
    if (!isCommitted(key)) {
      throw misuse(
          "the read of " + key + " is never committed, so its watermark would not move",
          "apply TidemarkIO.commit() to it, with its writes, or with after() for another sink");
    }
  }

  private static TidemarkException misuse(String what, String fix) {
    return new TidemarkException(ErrorCode.CONFLICT, what, fix);
  }
}
