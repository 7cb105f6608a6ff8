package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.embedded.DatabaseFile;
import dev.tidemark.connectors.jdbc.BeamJdbcDatabase;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.sql.SQLException;
import java.util.List;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Opens a DuckDB file. Two processes can have the file open only if both are reading. */
record DuckDbDatabase(DatabaseFile file, boolean toWrite) implements BeamJdbcDatabase {
  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    if (file.path().toString().contains(";")) {
      throw new TidemarkException(
          file.refused(
              ErrorCode.CONNECTION_FAILED, "DuckDB's driver takes no path with a semicolon"));
    }
    String settings = Strings.join(";", DuckDbSession.SETTINGS.entrySet(), Object::toString);
    return JdbcIO.DataSourceConfiguration.create(
            "org.duckdb.DuckDBDriver", "jdbc:duckdb:" + file.open(toWrite))
        .withConnectionProperties(settings + ";duckdb.read_only=" + !toWrite)
        .withConnectionInitSqls(
            toWrite
                ? List.of(DuckDbSession.SESSION, DuckDbStaging.KEEP_ROW_GROUPS)
                : List.of(DuckDbSession.SESSION));
  }

  @Override
  public Problem connectFailure(SQLException e) {
    return file.refused(
        isTransient(e) ? ErrorCode.UNAVAILABLE : ErrorCode.CONNECTION_FAILED,
        isTransient(e) ? "another program holds its lock" : reason(e));
  }

  @Override
  public boolean isTransient(SQLException e) {
    return reason(e).contains("Could not set lock");
  }

  @Override
  public String reason(SQLException e) {
    return DuckDbSession.reason(e);
  }
}
