package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;

import dev.tidemark.spi.type.Identifiers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;

/** Keeps state in a schema of SQL Server, and uses application locks. */
record SqlServerStateDialect(String name) implements StateDialect {
  private static final int INVALID_OBJECT_NAME = 208;
  private static final int TIMED_OUT = -1;

  @Override
  public StateTables tables() {
    return new StateTables(
        StateTables.prefixIn(name),
        length -> "nvarchar(" + length + ") COLLATE Latin1_General_100_BIN2",
        "nvarchar(max)",
        true);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    run(
        connection,
        "SET NOCOUNT ON; SET XACT_ABORT ON; SET QUOTED_IDENTIFIER ON; SET TRANSACTION ISOLATION"
            + " LEVEL READ COMMITTED");
  }

  @Override
  public boolean isMissing(SQLException e) {
    return e.getErrorCode() == INVALID_OBJECT_NAME;
  }

  @Override
  public void create(Connection connection, String project) throws SQLException {
    run(connection, begin());
    if (!run(connection, "SELECT 1 WHERE SCHEMA_ID(?) IS NULL", name).isEmpty()) {
      run(connection, "CREATE SCHEMA " + Identifiers.quote(name));
    }
    tables().create(connection, project, "");
    run(connection, "COMMIT");
  }

  @Override
  public String begin() {
    return "BEGIN TRANSACTION";
  }

  @Override
  public boolean lock(Connection connection, long lock, boolean wait) throws SQLException {
    List<List<String>> answer =
        run(
            connection,
            "DECLARE @r int; EXEC @r = sp_getapplock @Resource = ?, @LockMode = 'Exclusive',"
                + " @LockOwner = 'Session', @LockTimeout = ?; SELECT @r",
            "tidemark " + lock,
            wait ? LOCK_WAIT_SECONDS * 1000 : 0);
    int code = Integer.parseInt(answer.get(0).get(0));
    if (code < TIMED_OUT) {
      throw new SQLTransientException("sp_getapplock returned " + code);
    }
    return code > TIMED_OUT;
  }

  @Override
  public void unlock(Connection connection, long lock) throws SQLException {
    run(
        connection,
        "EXEC sp_releaseapplock @Resource = ?, @LockOwner = 'Session'",
        "tidemark " + lock);
  }
}
