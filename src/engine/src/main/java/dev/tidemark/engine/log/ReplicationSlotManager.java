package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Creates, advances and drops the replication slot of one log.
 *
 * <p>For a slot that Tidemark created, a note in state holds the highest position that Tidemark
 * acknowledged. A slot beyond that position was recreated by someone else, and is never dropped.
 */
record ReplicationSlotManager(ChangeLogGroup logGroup, ChangeLog log, ReplicationSlot slot) {
  private static final String NOTE = "made";

  static Optional<ReplicationSlotManager> of(ChangeLogGroup logGroup, ChangeLog log) {
    return log.slot().map(slot -> new ReplicationSlotManager(logGroup, log, slot));
  }

  boolean exists() {
    return slot.confirmed().isPresent();
  }

  /** Creates the slot if it is missing or has lost its log. {@code check} may throw first. */
  void createIfUnusable(Runnable check) {
    if (exists() && !slot.isLost()) {
      return;
    }
    check.run();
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

  /** Drops the slot if Tidemark created it, and returns whether the slot was dropped. */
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

  /** Acknowledges the lowest position that state holds for any entity of this log. */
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
   * Returns the lowest position that an entity still needs. An entity without a position needs no
   * log, unless it is taking its snapshot right now. Its lease shows that, and the result is then
   * empty. A snapshot that starts after the lease was found free starts above all positions here.
   */
  private Optional<CursorValue> lowestFrom(CursorValue confirmed) {
    try (StateStore store = logGroup.backends().state()) {

      List<CursorValue> positions = new ArrayList<>();
      List<String> withoutPosition = new ArrayList<>();
      for (ReadSpec table : logGroup.tables()) {
        List<CursorValue> own = usable(store.read(table.key().toString()), confirmed);
        positions.addAll(own);
        if (own.isEmpty()) {
          withoutPosition.add(table.key().toString());
        }
      }
      for (String key : positions.isEmpty() ? List.<String>of() : withoutPosition) {
        try {
          store.lease(key, "a run that is ending").close();
        } catch (TidemarkException e) {
          if (e.problem().code() != ErrorCode.BUSY) {
            throw e;
          }
          return Optional.empty();
        }
        positions.addAll(usable(store.read(key), confirmed));
      }
      return positions.stream().min(Comparator.naturalOrder());
    }
  }

  private static List<CursorValue> usable(EntityState state, CursorValue confirmed) {
    return ChangeLogGroup.positionsOf(state).stream()
        .map(position -> requireNonNull(position.watermark()))
        .filter(position -> position.type() == confirmed.type() && !confirmed.isAbove(position))
        .toList();
  }

  private boolean isOurs(CursorValue confirmed) {
    String highest = logGroup.backends().readNotes(noteKey()).get(NOTE);
    return highest != null && !confirmed.isAbove(log.type().parse(highest));
  }

  private void note(CursorValue position) {
    logGroup.backends().putNote(noteKey(), NOTE, position.toString());
  }

  private String noteKey() {
    return ".slot." + logGroup.name();
  }
}
