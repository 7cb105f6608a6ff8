package dev.tidemark.spi;

import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;

/** A connector whose tables can be read with {@code mode: cdc}. */
public interface SupportsChangeLog {
  /** Makes the log that has a table's changes, without connecting. */
  ChangeLog log(ReadSpec read, String project);

  /**
   * The type in which the log gives a column that a snapshot passes on in its wire format. That
   * type must hold every value that the wire format holds.
   */
  default Column asLogged(Column column) {
    return column;
  }
}
