package dev.tidemark.spi.log;

import dev.tidemark.spi.cursor.CursorValue;
import java.time.Instant;

/**
 * How far one table has been read in a log.
 *
 * @param time by the source's clock
 * @param context what the connector must know in order to continue safely, such as the table's
 *     identity and columns. It is stored in state, so it should include a format version.
 */
public record LogCheckpoint(CursorValue position, Instant time, String context) {}
