package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.CursorValue;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one split saw that the next position depends on.
 *
 * @param fingerprints of the rows in the slice's remembered range, encoded
 * @param highestDropped the highest cursor whose fingerprint {@link FingerprintBudget} left out
 * @param atTop how many rows had the slice's top value
 * @param onlyFile the file that all its rows came from, if there is one
 * @param changedFiles the files that it found changed, and has no row of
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
