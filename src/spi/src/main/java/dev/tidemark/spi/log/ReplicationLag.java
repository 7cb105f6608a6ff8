package dev.tidemark.spi.log;

import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How far a reader is behind. A figure is null where the server cannot tell it.
 *
 * @param head the end of the log
 * @param lagBytes the size of the log after the reader's position, including the changes of other
 *     tables
 * @param lagTime the age of the oldest change that is not loaded
 * @param retainedBytes the size of the log that the server keeps
 * @param retention for how long it keeps changes
 * @param problem why the next run would stop
 */
public record ReplicationLag(
    @Nullable CursorValue head,
    @Nullable Long lagBytes,
    @Nullable Duration lagTime,
    @Nullable Long retainedBytes,
    @Nullable Duration retention,
    @Nullable Problem problem) {}
