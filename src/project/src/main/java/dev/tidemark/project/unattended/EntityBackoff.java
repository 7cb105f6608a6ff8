package dev.tidemark.project.unattended;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Makes each failing entity wait twice as long as the last time before it is tried again. */
final class EntityBackoff {
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private record Wait(Duration length, Instant end) {}

  private final Duration interval;
  private final Map<String, Wait> waits = new HashMap<>();

  EntityBackoff(Duration interval) {
    this.interval = interval;
  }

  void failed(String key, Instant now) {
    Wait last = waits.get(key);
    Duration doubled = last == null ? interval : last.length().multipliedBy(2);
    Duration length = doubled.compareTo(LONGEST) < 0 ? doubled : LONGEST;
    waits.put(key, new Wait(length, now.plus(length)));
  }

  void succeeded(String key) {
    waits.remove(key);
  }

  /** When an entity may run again. */
  Instant dueAt(String key) {
    Wait wait = waits.get(key);
    return wait == null ? Instant.MIN : wait.end();
  }
}
