package dev.tidemark.pipelines.verify;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The result of comparing a sink with its source.
 *
 * @param key the names of the columns that identify a row
 * @param compared how many source rows were compared
 * @param waiting how many keys were skipped, as not loaded yet or as before the first load's start
 * @param repaired what a repair changed, if there was one
 * @param fix how to repair the differences
 */
public record VerifyResult(
    String sink,
    List<String> key,
    long compared,
    long waiting,
    Keys missing,
    Keys extra,
    Keys different,
    @Nullable RowCounts repaired,
    Duration took,
    String fix) {

  /** The number of keys with one kind of difference, and the values of the lowest keys. */
  public record Keys(long count, List<List<String>> first) {}

  public long differences() {
    return missing.count() + extra.count() + different.count();
  }

  VerifyResult withRepair(RowCounts counts, Duration total) {
    return new VerifyResult(
        sink, key, compared, waiting, missing, extra, different, counts, total, fix);
  }

  /** The error for a sink that still differs. */
  public Optional<Problem> problem() {
    return differences() == 0 || repaired != null
        ? Optional.empty()
        : Optional.of(new Problem(ErrorCode.DIFFERS, sink + " differs from its source", fix));
  }
}
