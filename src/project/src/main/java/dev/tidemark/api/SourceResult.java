package dev.tidemark.api;

import org.jspecify.annotations.Nullable;

/**
 * What a run read of one entity.
 *
 * @param mode {@code full}, {@code incremental} or {@code cdc}; {@code auto} if no mode was chosen
 *     yet
 * @param autoChoice how {@code mode: auto} reads it, such as "from its change log"; null for other
 *     modes
 * @param rows how many rows were new to some sink
 * @param watermarkBefore the watermark at the start; null if there was none
 * @param watermark the watermark at the end; null if there is none
 * @param caughtUp whether no more slices remain
 */
public record SourceResult(
    String name,
    Status status,
    String mode,
    @Nullable String autoChoice,
    long rows,
    @Nullable String watermarkBefore,
    @Nullable String watermark,
    boolean caughtUp) {
  /** Whether it keeps a watermark. */
  public boolean isIncremental() {
    return mode.equals("incremental") || mode.equals("cdc");
  }
}
