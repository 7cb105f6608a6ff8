package dev.tidemark.spi.log;

import dev.tidemark.spi.cursor.CursorValue;
import java.util.Optional;

/** A read position that the server stores. The server keeps its log from that position on. */
public interface ReplicationSlot {
  /**
   * The position that was last acknowledged, or that it was created at. Empty if there is no slot.
   */
  Optional<CursorValue> confirmed();

  /** Whether it exists, but the server has given up the log that it needs. */
  boolean isLost();

  /** Creates the slot and returns its position. Empty if the slot exists already. */
  Optional<CursorValue> create();

  /**
   * Acknowledges a position after {@link #confirmed}, so that the server may delete the log up to
   * it.
   */
  void confirm(CursorValue position);

  void drop();

  /** The statement that drops it, for a slot that is not ours to drop. */
  String dropStatement();
}
