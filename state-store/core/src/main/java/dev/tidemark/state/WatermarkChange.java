package dev.tidemark.state;

import dev.tidemark.spi.cursor.CursorValue;
import org.jspecify.annotations.Nullable;

/**
 * One change of a watermark, for the audit trail.
 *
 * @param action run, set, rollback or reset
 * @param by a run's id, or the user who made an edit
 */
public record WatermarkChange(
    String at,
    String action,
    String by,
    @Nullable CursorValue before,
    @Nullable CursorValue after) {}
