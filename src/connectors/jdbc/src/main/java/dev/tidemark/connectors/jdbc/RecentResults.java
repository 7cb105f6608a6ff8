package dev.tidemark.connectors.jdbc;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One connection's answers from the last second, to the queries that are the same for every entity.
 * A run over hundreds of tables then asks for the server's identity a few times, and not for each.
 */
final class RecentResults {
  private static final long KEPT_NANOS = Duration.ofSeconds(1).toNanos();

  private final Map<String, List<List<String>>> results = new HashMap<>();
  private long since = System.nanoTime();

  List<List<String>> get(String sql, Function<String, List<List<String>>> query) {
    if (System.nanoTime() - since > KEPT_NANOS) {
      results.clear();
      since = System.nanoTime();
    }
    return results.computeIfAbsent(sql, query);
  }
}
