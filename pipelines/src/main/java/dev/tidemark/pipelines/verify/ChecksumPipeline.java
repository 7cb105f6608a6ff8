package dev.tidemark.pipelines.verify;

import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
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
      RunnerAdapter.Session executor,
      ProgressListener listener) {
    Comparison comparison = reader.comparison();
    int groups =
        IntStream.of(
                executor.workers(),
                units.size(),
                limit(comparison.input().read()),
                limit(comparison.target()))
            .min()
            .orElseThrow();
    String key = ".verify." + comparison.output().key();
    OBSERVERS.put(reader.prefix(), listener);
    try (StateStore store = reader.backends().state()) {
      store.deleteNotes(key);
      Pipeline pipeline = Pipeline.create(executor.options());
      pipeline
          .apply("Lanes", Create.of(IntStream.range(0, groups).boxed().toList()))
          .apply("SumRows", ParDo.of(new Fn(reader, units, groups, key)));
      executor.start(pipeline).waitUntilFinish();
      List<ComparisonSplit.Result> results =
          store.notes(key).values().stream()
              .flatMap(
                  json ->
                      Stream.of(
                          StateJson.read(
                              json, ComparisonSplit.Result[].class, "a comparison's result")))
              .toList();
      store.deleteNotes(key);
      results.stream()
          .flatMap(result -> Stream.ofNullable(result.failure()))
          .findFirst()
          .ifPresent(
              failure -> {
                throw new TidemarkException(failure.problem());
              });
      if (results.size() != units.size()) {
        throw new TidemarkException(
            ErrorCode.CLUSTER_FAILED, "the comparison ended with no result", "run it again");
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
    private final int groups;
    private final String key;

    Fn(ComparisonSplitReader reader, List<ComparisonSplit> units, int groups, String key) {
      this.reader = reader;
      this.units = units;
      this.groups = groups;
      this.key = key;
    }

    @ProcessElement
    public void process(@Element Integer group) {
      ProgressListener listener =
          OBSERVERS.getOrDefault(reader.prefix(), new ProgressListener() {});
      List<ComparisonSplit.Result> results = new ArrayList<>();
      for (int i = group;
          i < units.size() && results.stream().allMatch(result -> result.failure() == null);
          i += groups) {
        results.add(reader.read(units.get(i), listener));
      }
      try (StateStore store = reader.backends().state()) {
        store.putNote(key, group.toString(), StateJson.write(results));
      }
    }
  }
}
