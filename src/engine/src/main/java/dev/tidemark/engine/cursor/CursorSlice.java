package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of cursor values that can be committed once the earlier slices are committed.
 *
 * @param remembered the part of the range whose rows get fingerprints
 * @param top the highest cursor in the range that is not in the future
 * @param next each sink group's position after this slice. Three things are filled in only after
 *     the read: the fingerprints, the number of NULL cursors, and the size of a new large tie.
 */
public record CursorSlice(
    CursorRange range, CursorRange remembered, @Nullable CursorValue top, List<ReadPosition> next)
    implements Serializable {}
