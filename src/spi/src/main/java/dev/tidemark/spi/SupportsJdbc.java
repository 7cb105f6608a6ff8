package dev.tidemark.spi;

import dev.tidemark.spi.spec.ConnectionSpec;

/** A connector that lends its JDBC connections, so that a state store can use its database. */
public interface SupportsJdbc {
  /** Makes a link that may write, without connecting. */
  JdbcLink link(ConnectionSpec connection);
}
