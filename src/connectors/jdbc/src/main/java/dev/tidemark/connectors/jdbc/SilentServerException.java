package dev.tidemark.connectors.jdbc;

import java.sql.SQLTransientConnectionException;
import java.time.Duration;

/** Reports that a connection was closed because the server did not answer. It is always retried. */
final class SilentServerException extends SQLTransientConnectionException {
  private static final long serialVersionUID = 1;

  SilentServerException(Duration waited) {
    super("the server did not answer for " + waited.toSeconds() + " s", "08001");
  }
}
