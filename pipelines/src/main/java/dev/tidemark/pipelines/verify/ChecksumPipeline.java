package dev.tidemark.pipelines.verify;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.run.RunnerAdapter;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;

/**
 * The pipeline of a comparison. As in a load, rows do not travel: each step leaves a file of
 * checksums, and a note that names it. A step may be repeated, and then replaces its note.
 */
final class ChecksumPipeline {
  private static final Map<String, ProgressListener> OBSERVERS = new ConcurrentHashMap<>();

  private ChecksumPipeline() {}

  /** One result for each unit. */
  static List<ComparisonSplit.Result> run(
      ComparisonSplitReader reader,
      List<ComparisonSplit> units,
      RunnerAdapter.Session engine,
      ProgressListener observer) {
    Comparison pair = reader.pair();
    int lanes =
        IntStream.of(
                engine.workers(), units.size(), limit(pair.input().read()), limit(pair.target()))
            .min()
            .orElseThrow();
    String key = ".verify." + pair.output().key();
    OBSERVERS.put(reader.prefix(), observer);
    try (StateStore store = reader.backends().state()) {
      store.dropNotes(key);
      Pipeline pipeline = Pipeline.create(engine.options());
      pipeline
          .apply("Lanes", Create.of(IntStream.range(0, lanes).boxed().toList()))
          .apply("SumRows", ParDo.of(new Fn(reader, units, lanes, key)));
      engine.start(pipeline).waitUntilFinish();
      List<ComparisonSplit.Result> results =
          store.notes(key).values().stream()
              .flatMap(
                  json ->
                      Stream.of(
                          StateJson.read(
                              json, ComparisonSplit.Result[].class, "a comparison's result")))
              .toList();
      store.dropNotes(key);
      results.stream()
          .flatMap(result -> Stream.ofNullable(result.failure()))
          .findFirst()
          .ifPresent(
              failure -> {
                throw new TidemarkException(failure.problem());
              });
      if (results.size() != units.size()) {
        throw new TidemarkException(
            ErrorCode.CLUSTER_FAILED, "the comparison ended with no result", null, "run it again");
      }
      return results;
    } finally {
      OBSERVERS.remove(reader.prefix());
    }
  }

  private static int limit(ReadSpec read) {
    return read.connection().options().get(ConnectionSpec.MAX_CONCURRENCY);
  }

  /** Takes every so many of the units. */
  private static final class Fn extends DoFn<Integer, Void> {
    private static final long serialVersionUID = 1;

    private final ComparisonSplitReader reader;
    private final List<ComparisonSplit> units;
    private final int lanes;
    private final String key;

    Fn(ComparisonSplitReader reader, List<ComparisonSplit> units, int lanes, String key) {
      this.reader = reader;
      this.units = units;
      this.lanes = lanes;
      this.key = key;
    }

    @ProcessElement
    public void process(@Element Integer lane) {
      ProgressListener observer =
          OBSERVERS.getOrDefault(reader.prefix(), new ProgressListener() {});
      List<ComparisonSplit.Result> results = new ArrayList<>();
      for (int i = lane;
          i < units.size() && results.stream().allMatch(result -> result.failure() == null);
          i += lanes) {
        results.add(reader.read(units.get(i), observer));
      }
      try (StateStore store = reader.backends().state()) {
        store.leaveNote(key, lane.toString(), StateJson.write(results));
      }
    }
  }
}
