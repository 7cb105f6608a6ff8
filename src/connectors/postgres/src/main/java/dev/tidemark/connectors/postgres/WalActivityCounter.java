package dev.tidemark.connectors.postgres;

import java.util.HashSet;
import java.util.Set;

/** Counts what one pass has found in the log for a table or for one of its parts. */
final class WalActivityCounter {
  private final Set<Long> watched = new HashSet<>();
  private final Set<Long> seen = new HashSet<>();
  private long rowsWritten;
  private boolean hasRemovals;
  private boolean wasTruncated;

  /** Starts to record whether this transaction appears in the log. */
  void watch(long xid) {
    watched.add(xid);
  }

  /** An update both removes a row and writes one. */
  void addChange(long xid, boolean removes, boolean writes) {
    rowsWritten += writes ? 1 : 0;
    hasRemovals |= removes;
    if (!watched.isEmpty() && watched.contains(xid)) {
      seen.add(xid);
    }
  }

  void addTruncate() {
    hasRemovals = true;
    wasTruncated = true;
  }

  long rowsWritten() {
    return rowsWritten;
  }

  boolean hasRemovals() {
    return hasRemovals;
  }

  boolean wasTruncated() {
    return wasTruncated;
  }

  boolean hasSeen(long xid) {
    return seen.contains(xid);
  }
}
