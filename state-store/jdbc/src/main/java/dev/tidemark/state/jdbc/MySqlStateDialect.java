package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;
import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.type.Identifiers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** Keeps state in a database of MySQL or MariaDB, and uses named locks. */
record MySqlStateDialect(String name) implements StateDialect {
  /** An unknown database, and an unknown table. */
  private static final Set<Integer> MISSING = Set.of(1049, 1146);

  @Override
  public StateTables tables() {
    return tableSet(StateTables.prefixIn(name));
  }

  private static StateTables tableSet(String prefix) {
    return new StateTables(prefix, length -> "varchar(" + length + ")", "longtext", true);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    run(
        connection,
        "SET sql_mode ="
            + " 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',"
            + " autocommit = 1");
    run(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  }

  @Override
  public boolean isMissing(SQLException e) {
    return MISSING.contains(e.getErrorCode());
  }

  /** Each CREATE commits, so the tables get draft names first, and are renamed together. */
  @Override
  public void create(Connection connection, String project) throws SQLException {
    StateTables draft = tableSet(StateTables.prefixIn(name) + "draft_");
    run(connection, "CREATE DATABASE IF NOT EXISTS " + Identifiers.quote(name));
    String drafts = StateTables.TABLES.stream().map(draft::table).collect(joining(", "));
    run(connection, "DROP TABLE IF EXISTS " + drafts);
    draft.create(
        connection,
        project,
        " ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
    run(
        connection,
        StateTables.TABLES.stream()
            .map(table -> draft.table(table) + " TO " + tables().table(table))
            .collect(joining(", ", "RENAME TABLE ", "")));
  }

  @Override
  public String begin() {
    return "START TRANSACTION";
  }

  /** A session with a lock ends after a minute of silence, in case its machine has died. */
  @Override
  public boolean lock(Connection connection, long lock, boolean wait) throws SQLException {
    run(connection, "SET wait_timeout = 60");
    String sql = "SELECT 1 FROM DUAL WHERE GET_LOCK(?, ?) = 1";
    return !run(connection, sql, "tidemark " + lock, wait ? LOCK_WAIT_SECONDS : 0).isEmpty();
  }

  @Override
  public void unlock(Connection connection, long lock) throws SQLException {
    run(connection, "DO RELEASE_LOCK(?)", "tidemark " + lock);
    run(connection, "SET wait_timeout = DEFAULT");
  }
}
