package dev.tidemark.engine.cursor;

import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.state.ReadPosition;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One read that can be committed after those before it.
 *
 * @param remembered the part of the range whose rows are fingerprinted
 * @param top the highest cursor in it that is not in the future
 * @param next for each lane, its position afterwards, less what only reading can tell:
 *     fingerprints, how many NULL cursors were loaded, and the size of a new crowd, which is 0
 *     until then
 */
public record CursorSlice(
    CursorRange range, CursorRange remembered, @Nullable CursorValue top, List<ReadPosition> next)
    implements Serializable {}
