package dev.tidemark.engine.read;

import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeEvent;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.CountedWarning;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Streams the rows of one split from its source, or from the spool of a change log. */
public final class SplitReader {
  /**
   * What a reader reports after its last row.
   *
   * @param changedFiles the files that were skipped because they had changed
   */
  public record Summary(List<CountedWarning> warnings, List<String> changedFiles) {}

  private SplitReader() {}

  /** Gives each batch in its declared types, together with the file that it is from, if any. */
  public static Summary read(
      ReadPlan plan,
      Source source,
      int slice,
      String split,
      BiConsumer<Batch, @Nullable String> consumer) {
    Summary summary;
    try (BatchReader reader =
        plan.increment() instanceof ChangeIncrement changes
            ? changes.read(slice, split, ChangeEvent.withSpoolColumns(plan.projection().scanned()))
            : source.read(plan.scan(slice), split)) {
      reader.forEach(
          SourceProjection.converting(
              plan.delivered(), batch -> consumer.accept(batch, reader.file())));
      summary = new Summary(List.copyOf(reader.warnings()), List.copyOf(reader.changedFiles()));
    }
    if (plan.visibility() != null) {
      plan.visibility().requireUnchanged(source, plan.input().read());
    }
    return summary;
  }
}
