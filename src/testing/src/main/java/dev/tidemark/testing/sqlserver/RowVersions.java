package dev.tidemark.testing.sqlserver;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** A database's rowversion counter, and the values that open transactions hold. */
final class RowVersions {
  private final Map<Backend, Long> lowestHeld = new HashMap<>();
  private long last = 2000;

  synchronized byte[] next(Backend writer) {
    lowestHeld.putIfAbsent(writer, ++last);
    return bytes(last);
  }

  synchronized void release(Backend writer) {
    lowestHeld.remove(writer);
  }

  /** {@code @@DBTS}. */
  synchronized byte[] last() {
    return bytes(last);
  }

  /** {@code MIN_ACTIVE_ROWVERSION()}. */
  synchronized byte[] lowestActive() {
    return bytes(lowestHeld.values().stream().reduce(last + 1, Math::min));
  }

  private static byte[] bytes(long version) {
    return ByteBuffer.allocate(Long.BYTES).putLong(version).array();
  }
}
