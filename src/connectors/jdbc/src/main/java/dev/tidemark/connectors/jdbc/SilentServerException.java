package dev.tidemark.connectors.jdbc;

import java.sql.SQLTransientConnectionException;
import java.time.Duration;

/** A connection was given up because the server did not answer. Every connector retries this. */
final class SilentServerException extends SQLTransientConnectionException {
  private static final long serialVersionUID = 1;

  SilentServerException(Duration waited) {
    super("the server did not answer for " + waited.toSeconds() + " s", "08001");
  }
}
