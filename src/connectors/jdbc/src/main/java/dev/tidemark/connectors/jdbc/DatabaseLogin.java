package dev.tidemark.connectors.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** Opens one connection. It is closed after that connection, to free what it holds. */
public interface DatabaseLogin extends AutoCloseable {
  Connection connect() throws SQLException;

  @Override
  default void close() {}
}
