package dev.tidemark.connectors.mysql;

import dev.tidemark.spi.problem.TidemarkException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Runs queries that some servers or accounts refuse. */
final class OptionalQueries {
  static final int SYNTAX_ERROR = 1064;

  /** The account lacks a grant on the server, a database, a table, a column or a procedure. */
  static final Set<Integer> DENIED = Set.of(1227, 1044, 1142, 1143, 1370);

  private OptionalQueries() {}

  /** The result, or nothing if the server fails with one of these error numbers. */
  static <T> Optional<T> unless(Set<Integer> errors, Supplier<T> query) {
    try {
      return Optional.of(query.get());
    } catch (TidemarkException e) {
      if (e.getCause() instanceof SQLException cause && errors.contains(cause.getErrorCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The result, or nothing if the account lacks a grant. */
  static <T> Optional<T> ifAllowed(Supplier<T> query) {
    return unless(DENIED, query);
  }
}
