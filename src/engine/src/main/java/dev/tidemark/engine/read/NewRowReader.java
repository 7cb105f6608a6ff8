package dev.tidemark.engine.read;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.CountedWarning;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split, and passes on only the rows that are new to each group of sinks. It knows
 * nothing of queries or of sinks, so any step can take its rows.
 */
public final class NewRowReader {
  /**
   * Receives the new rows. If the receiver runs out of memory, the error names the largest value.
   */
  public interface Receiver {
    /**
     * Takes the new rows of one batch, which are valid only during the call.
     *
     * @param file where the rows are from; null if that is not known
     * @param rowsSoFar the most rows that any group has been given, including these
     */
    void accept(List<Batch> bySinkGroup, @Nullable String file, long rowsSoFar);

    /** Called after the last batch. */
    void finish();
  }

  /**
   * The totals of one split.
   *
   * @param rows how many rows were new to each group of sinks
   */
  public record Result(
      List<Long> rows, long bytes, SplitCursorStats stats, List<CountedWarning> warnings) {}

  private final ReadPlan plan;
  private final JobPlan.Split split;
  private final Receiver receiver;
  private final Increment.RowFilter filter;
  private final long[] rows;
  private final @Nullable SmallBatchCombiner combiner;

  /** The first two files that gave rows, which is enough to know whether there was just one. */
  private final Set<String> files = new HashSet<>();

  private long bytes;

  /** Unless {@code needsFileNames} is set, the rows of small files are combined into one batch. */
  public NewRowReader(
      ReadPlan plan, JobPlan.Split split, boolean needsFileNames, Receiver receiver) {
    this.plan = plan;
    this.split = split;
    this.receiver = receiver;
    Increment increment = plan.increment();
    filter =
        increment == null
            ? (batch, file) -> List.of(batch)
            : increment.rowFilter(split.slice(), plan.delivered());
    rows = new long[increment == null ? 1 : increment.groupCount()];
    combiner =
        needsFileNames || rows.length > 1
            ? null
            : new SmallBatchCombiner(plan.delivered(), batch -> deliver(batch, null));
  }

  /** Reads the split once. {@code beforeBatch} may throw to stop the read. */
  public Result read(Source source, Runnable beforeBatch) {
    OutOfMemoryExplainer heap = new OutOfMemoryExplainer(plan.projection().scanned());
    try {
      BiConsumer<Batch, @Nullable String> consumer =
          (batch, file) -> {
            beforeBatch.run();
            heap.observe(batch, () -> accept(batch, file));
          };
      SplitReader.Summary summary =
          SplitReader.read(plan, source, split.slice(), split.id(), consumer);
      heap.endSource();
      if (combiner != null) {
        combiner.flush();
      }
      receiver.finish();
      String onlyFile = files.size() == 1 ? files.iterator().next() : null;
      SplitCursorStats stats = filter.stats().ofFiles(onlyFile, summary.changedFiles());
      return new Result(Arrays.stream(rows).boxed().toList(), bytes, stats, summary.warnings());
    } catch (OutOfMemoryError e) {
      throw heap.explain(e);
    }
  }

  private void accept(Batch batch, @Nullable String file) {
    if (file != null && files.size() < 2) {
      files.add(file);
    }
    if (file == null || combiner == null) {
      deliver(batch, file);
    } else {
      combiner.add(batch);
    }
  }

  private void deliver(Batch batch, @Nullable String file) {
    bytes += batch.bytes();
    List<Batch> groups = filter.apply(batch, file);
    Arrays.setAll(rows, group -> rows[group] + groups.get(group).rows());
    receiver.accept(groups, file, Arrays.stream(rows).max().orElse(0));
  }
}
