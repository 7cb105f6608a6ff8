package dev.tidemark.spi;

import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What to read from a source.
 *
 * @param columns each in the type that the source described, or else as text
 * @param range null to read every row
 * @param mayShareSnapshot whether {@link Source#split} may return splits that need a snapshot
 * @param snapshot the result of {@link Source#exportSnapshot}, if {@link Source#read} must use it
 */
public record ScanRequest(
    Schema columns,
    @Nullable CursorRange range,
    boolean mayShareSnapshot,
    @Nullable String snapshot)
    implements Serializable {
  /** A scan in which each split sees the source as it is when that split is read. */
  public ScanRequest(Schema columns, @Nullable CursorRange range) {
    this(columns, range, false, null);
  }

  public ScanRequest offeringSnapshot() {
    return new ScanRequest(columns, range, true, null);
  }

  public ScanRequest inSnapshot(@Nullable String exported) {
    return new ScanRequest(columns, range, exported != null, exported);
  }
}
