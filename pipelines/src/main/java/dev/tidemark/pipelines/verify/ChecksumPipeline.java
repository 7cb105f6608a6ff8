package dev.tidemark.pipelines.verify;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.pipelines.transform.WorkerFunction;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;

/**
 * The Beam pipeline of a comparison. Each worker writes files of checksums, and a note in state
 * that lists those files. A worker that is repeated replaces its note.
 */
final class ChecksumPipeline {
  private static final Map<String, ProgressListener> LISTENERS = new ConcurrentHashMap<>();

  private ChecksumPipeline() {}

  /** Returns one result for each split. */
  static List<ComparisonSplit.Result> run(
      ComparisonSplitReader reader,
      List<ComparisonSplit> splits,
      RunnerAdapter.Session executor,
      ProgressListener listener) {
    Comparison comparison = reader.comparison();
    int connections = Math.min(limit(comparison.input().read()), limit(comparison.target()));
    int workers = Math.min(connections, Math.min(executor.workers(), splits.size()));
    String key = ".verify." + comparison.output().key();
    LISTENERS.put(reader.prefix(), listener);
    try (StateStore store = reader.backends().state()) {
      store.deleteNotes(key);
      PipelineOptions options = executor.options();
      options.setJobName(
          JobPipeline.jobName("verify-" + comparison.output().key() + "-" + reader.prefix()));
      Pipeline pipeline = Pipeline.create(options);
      pipeline
          .apply("Workers", Impulse.create())
          .apply("SumRows", ParDo.of(new Fn(reader, splits, workers, key)));
      executor.start(pipeline).waitUntilFinish();
      List<ComparisonSplit.Result> results = new ArrayList<>();
      for (String json : store.notes(key).values()) {
        Collections.addAll(
            results, StateJson.read(json, ComparisonSplit.Result[].class, "a comparison's result"));
      }
      store.deleteNotes(key);
      for (ComparisonSplit.Result result : results) {
        if (result.failure() != null) {
          throw new TidemarkException(result.failure().problem());
        }
      }
      if (results.size() != splits.size()) {
        throw new TidemarkException(
            ErrorCode.CLUSTER_FAILED, "the comparison ended with no result", "run it again");
      }
      return results;
    } finally {
      LISTENERS.remove(reader.prefix());
    }
  }

  private static int limit(ReadSpec read) {
    return read.connection().options().get(ConnectionSpec.MAX_CONCURRENCY);
  }

  /**
   * The restriction is a range of worker numbers. Each worker reads every n-th split, where n is
   * the number of workers.
   */
  @DoFn.BoundedPerElement
  static final class Fn extends DoFn<byte[], Void> {
    private static final long serialVersionUID = 1;

    private final ComparisonSplitReader reader;
    private final List<ComparisonSplit> splits;
    private final int workers;
    private final String key;

    Fn(ComparisonSplitReader reader, List<ComparisonSplit> splits, int workers, String key) {
      this.reader = reader;
      this.splits = splits;
      this.workers = workers;
      this.key = key;
    }

    @GetInitialRestriction
    public OffsetRange allWorkers() {
      return new OffsetRange(0, workers);
    }

    @SplitRestriction
    public void divide(@Restriction OffsetRange all, OutputReceiver<OffsetRange> parts) {
      all.split(1, 1).forEach(parts::output);
    }

    @ProcessElement
    public void process(RestrictionTracker<OffsetRange, Long> tracker) {
      for (long worker = tracker.currentRestriction().getFrom();
          tracker.tryClaim(worker);
          worker++) {
        WorkerFunction.call((int) worker, this::readShare);
      }
    }

    private int readShare(int worker) {
      ProgressListener listener =
          LISTENERS.getOrDefault(reader.prefix(), new ProgressListener() {});
      List<ComparisonSplit.Result> results = new ArrayList<>();
      for (int i = worker; i < splits.size(); i += workers) {
        ComparisonSplit.Result result = reader.read(splits.get(i), listener);
        results.add(result);
        if (result.failure() != null) {
          break;
        }
      }
      reader.backends().putNote(key, Integer.toString(worker), StateJson.write(results));
      return results.size();
    }
  }
}
