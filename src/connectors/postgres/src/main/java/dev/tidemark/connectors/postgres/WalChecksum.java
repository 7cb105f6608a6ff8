package dev.tidemark.connectors.postgres;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a server's history up to a position in its log. See {@link WalHistoryValidator}.
 *
 * @param from where the bytes start that {@code digest} covers
 * @param digest null if the server does not hand out its log as bytes
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record WalChecksum(long timeline, long from, long to, @Nullable String digest) {}
