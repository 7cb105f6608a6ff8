package dev.tidemark.testing.sqlserver;

import java.util.ArrayList;
import java.util.List;

/** A database's named locks: those of {@code sp_getapplock}, and those that table hints take. */
final class Locks {
  private record Hold(String resource, Backend holder, boolean shared, boolean ofSession) {}

  private final List<Hold> holds = new ArrayList<>();

  synchronized boolean isFree(String resource, Backend asker, boolean shared) {
    return holds.stream()
        .noneMatch(
            hold ->
                hold.resource().equals(resource)
                    && !hold.holder().equals(asker)
                    && !(shared && hold.shared()));
  }

  synchronized boolean take(String resource, Backend holder, boolean shared, boolean ofSession) {
    return isFree(resource, holder, shared)
        && holds.add(new Hold(resource, holder, shared, ofSession));
  }

  synchronized String mode(String resource, Backend holder, boolean ofSession) {
    return holds.contains(new Hold(resource, holder, false, ofSession))
        ? "Exclusive"
        : holds.contains(new Hold(resource, holder, true, ofSession)) ? "Shared" : "NoLock";
  }

  /** Gives back one hold. A lock that was taken twice is still held. */
  synchronized boolean release(String resource, Backend holder, boolean ofSession) {
    return holds.remove(new Hold(resource, holder, false, ofSession))
        || holds.remove(new Hold(resource, holder, true, ofSession));
  }

  synchronized void releaseAll(Backend holder, boolean ofSession) {
    holds.removeIf(hold -> hold.holder().equals(holder) && hold.ofSession() == ofSession);
  }
}
