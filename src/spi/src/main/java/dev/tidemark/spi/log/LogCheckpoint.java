package dev.tidemark.spi.log;

import dev.tidemark.spi.cursor.CursorValue;
import java.time.Instant;

/**
 * A table's place in a log.
 *
 * @param time by the source's clock
 * @param context what the connector must know later in order to read on safely, such as the table's
 *     identity and columns. It is stored in state, so it carries a version.
 */
public record LogCheckpoint(CursorValue position, Instant time, String context) {}
