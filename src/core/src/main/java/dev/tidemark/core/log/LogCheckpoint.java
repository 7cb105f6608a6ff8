package dev.tidemark.core.log;

import dev.tidemark.core.cursor.CursorValue;
import java.time.Instant;

/**
 * A table's place in a log.
 *
 * @param time by the source's clock
 * @param memory what the connector must know later in order to read on safely, such as the table's
 *     identity and columns. It is stored in state, so it carries a version.
 */
public record LogCheckpoint(CursorValue position, Instant time, String memory) {}
