package dev.tidemark.connectors.mysql;

import java.nio.ByteBuffer;

/** Takes the row events that follow one table map. */
interface RowEventHandler {
  /** What a row event did. A partial update logs only the changed parts of a JSON value. */
  enum Operation {
    INSERT,
    UPDATE,
    DELETE,
    PARTIAL_UPDATE
  }

  /**
   * Takes an event from its count of columns on.
   *
   * @param checksKeys whether its session had {@code foreign_key_checks} on
   */
  void accept(Operation operation, boolean checksKeys, ByteBuffer rows);
}
