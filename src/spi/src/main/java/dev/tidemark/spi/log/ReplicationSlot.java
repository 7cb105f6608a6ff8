package dev.tidemark.spi.log;

import dev.tidemark.spi.cursor.CursorValue;
import java.util.Optional;

/** A reader's place that the server keeps, and for which it keeps its log. */
public interface ReplicationSlot {
  /** The position that it was made at or last told of; nothing if there is no such slot. */
  Optional<CursorValue> confirmed();

  /** Whether it exists, but the server has given up the log that it needs. */
  boolean isLost();

  /** Makes it, and returns its position; nothing if it turns out to exist. */
  Optional<CursorValue> create();

  /** Lets the server forget the log up to a position, which is past {@link #confirmed}. */
  void confirm(CursorValue position);

  void drop();

  /** The statement that drops it, for a slot that is not ours to drop. */
  String dropStatement();
}
