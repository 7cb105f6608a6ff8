package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Makes, advances and drops the slot of one log.
 *
 * <p>A note in state holds the highest position that we gave a slot of our own making. One that
 * stands past it was made again by someone else, and is never dropped.
 */
record ReplicationSlotManager(ChangeLogGroup logGroup, ChangeLog log, ReplicationSlot slot) {
  private static final String NOTE = "made";

  static Optional<ReplicationSlotManager> of(ChangeLogGroup logGroup, ChangeLog log) {
    return log.slot().map(slot -> new ReplicationSlotManager(logGroup, log, slot));
  }

  boolean isUsable() {
    return slot.confirmed().isPresent() && !slot.isLost();
  }

  /** Makes the slot, in place of one that is lost. */
  void create() {
    if (slot.isLost() && !dropIfOurs()) {
      throw new TidemarkException(
          ErrorCode.LOG_NOT_READY,
          "the slot "
              + Problem.quote(log.name())
              + " has lost its log, and Tidemark did not make it, so it will not drop it",
          "run " + slot.dropStatement() + ", then run again");
    }
    slot.create().ifPresent(this::note);
  }

  /** Drops the slot, and says whether it did. */
  boolean dropIfOurs() {
    if (!slot.confirmed().filter(this::isOurs).isPresent()) {
      return false;
    }
    slot.drop();
    try (StateStore store = logGroup.backends().state()) {
      store.deleteNotes(noteKey());
    }
    return true;
  }

  /** Tells the server of the lowest position that state holds for any reader. */
  void acknowledge() {
    CursorValue confirmed = slot.confirmed().orElse(null);
    CursorValue lowest =
        confirmed == null || slot.isLost() ? null : lowestFrom(confirmed).orElse(null);
    if (confirmed != null && lowest != null && lowest.isAbove(confirmed)) {
      if (isOurs(confirmed)) {
        note(lowest);
      }
      slot.confirm(lowest);
    }
  }

  /**
   * A reader with no usable position needs nothing, unless it is taking its snapshot this very
   * moment. One that starts after its lease was found free marks a position past any that was read
   * before that.
   */
  private Optional<CursorValue> lowestFrom(CursorValue confirmed) {
    try (StateStore store = logGroup.backends().state()) {
      Function<String, List<CursorValue>> usable =
          key ->
              ChangeLogGroup.positionsOf(store.read(key)).stream()
                  .map(position -> requireNonNull(position.watermark()))
                  .filter(
                      position ->
                          position.type() == confirmed.type() && !confirmed.isAbove(position))
                  .toList();
      List<CursorValue> held = new ArrayList<>();
      List<String> waiting = new ArrayList<>();
      for (ReadSpec table : logGroup.tables()) {
        List<CursorValue> own = usable.apply(table.key().toString());
        held.addAll(own);
        if (own.isEmpty()) {
          waiting.add(table.key().toString());
        }
      }
      for (String key : held.isEmpty() ? List.<String>of() : waiting) {
        try {
          store.lease(key, "a run that is ending").close();
        } catch (TidemarkException e) {
          if (e.problem().code() != ErrorCode.BUSY) {
            throw e;
          }
          return Optional.empty();
        }
        held.addAll(usable.apply(key));
      }
      return held.stream().min(Comparator.naturalOrder());
    }
  }

  private boolean isOurs(CursorValue confirmed) {
    try (StateStore store = logGroup.backends().state()) {
      String told = store.notes(noteKey()).get(NOTE);
      return told != null && !confirmed.isAbove(log.type().parse(told));
    }
  }

  private void note(CursorValue told) {
    try (StateStore store = logGroup.backends().state()) {
      store.putNote(noteKey(), NOTE, told.toString());
    }
  }

  private String noteKey() {
    return ".slot." + logGroup.name();
  }
}
