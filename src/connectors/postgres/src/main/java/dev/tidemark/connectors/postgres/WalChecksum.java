package dev.tidemark.connectors.postgres;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a server's history up to a position in its log. See {@link WalHistoryValidator}.
 *
 * @param from the position of the first byte that {@code digest} covers
 * @param digest null if the server does not allow physical replication
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record WalChecksum(long timeline, long from, long to, @Nullable String digest) {}
