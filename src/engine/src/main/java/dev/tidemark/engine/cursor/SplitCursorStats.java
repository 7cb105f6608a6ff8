package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.CursorValue;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was found while reading one split, and is needed to compute the next position.
 *
 * @param fingerprints the encoded fingerprints of the rows in {@link CursorSlice#remembered}
 * @param highestDropped the highest cursor whose fingerprint {@link FingerprintBudget} dropped
 * @param atTop how many rows have the slice's highest cursor value
 * @param onlyFile the file that all rows came from, if there was just one file
 * @param changedFiles the files that were skipped because they had changed
 */
public record SplitCursorStats(
    String fingerprints,
    @Nullable CursorValue highestDropped,
    long atTop,
    long nulls,
    @Nullable String onlyFile,
    List<String> changedFiles)
    implements Serializable {
  public static final SplitCursorStats NONE = new SplitCursorStats("", null, 0, 0, null, List.of());

  public SplitCursorStats ofFiles(@Nullable String only, List<String> changed) {
    return new SplitCursorStats(fingerprints, highestDropped, atTop, nulls, only, changed);
  }

  SplitCursorStats keeping(String kept, @Nullable CursorValue dropped) {
    return new SplitCursorStats(kept, dropped, atTop, nulls, onlyFile, changedFiles);
  }
}
