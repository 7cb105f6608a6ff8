package dev.tidemark.connectors.mysql;

import java.nio.ByteBuffer;

/** Handles the row events that follow one table map. */
interface RowEventHandler {
  /** What a row event did. A partial update logs only the changed parts of a JSON value. */
  enum Operation {
    INSERT,
    UPDATE,
    DELETE,
    PARTIAL_UPDATE
  }

  /**
   * Handles an event. {@code rows} is positioned at the event's column count.
   *
   * @param checksKeys whether its session had {@code foreign_key_checks} on
   */
  void accept(Operation operation, boolean checksKeys, ByteBuffer rows);
}
