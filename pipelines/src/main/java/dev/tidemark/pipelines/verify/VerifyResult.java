package dev.tidemark.pipelines.verify;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a sink compares with its source.
 *
 * @param key the names of the columns that tell its rows apart
 * @param compared how many rows of the source took part
 * @param waiting how many keys did not, because they are past the watermark or before the first
 *     load's start
 * @param repaired what a repair changed, if there was one
 * @param fix how to mend the differences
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

  /** How many keys there are of some kind, and the values of the lowest. */
  public record Keys(long count, List<List<String>> first) {}

  public long differences() {
    return missing.count() + extra.count() + different.count();
  }

  VerifyResult mended(RowCounts counts, Duration total) {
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
