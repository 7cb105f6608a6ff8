package dev.tidemark.connectors.sqlite;

import dev.tidemark.connectors.embedded.DatabaseFile;
import dev.tidemark.connectors.jdbc.BeamJdbcDatabase;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** Opens a SQLite file, and waits a while for another program's lock. */
record SqliteDatabase(DatabaseFile file, boolean toWrite) implements BeamJdbcDatabase {
  private static final Set<Integer> BUSY_OR_LOCKED = Set.of(5, 6);

  @Override
  public JdbcIO.DataSourceConfiguration configuration() {
    // A reader does not open the file read-only, because it may have to roll back a killed writer.
    List<String> session =
        toWrite ? List.of("PRAGMA synchronous = FULL") : List.of("PRAGMA query_only = ON");
    return JdbcIO.DataSourceConfiguration.create(
            "org.sqlite.JDBC", "jdbc:sqlite:" + file.open(toWrite).toUri())
        .withConnectionProperties("busy_timeout=10000;jdbc.get_generated_keys=false")
        .withConnectionInitSqls(session);
  }

  @Override
  public Problem connectFailure(SQLException e) {
    return file.refused(
        isTransient(e) ? ErrorCode.UNAVAILABLE : ErrorCode.CONNECTION_FAILED, reason(e));
  }

  @Override
  public boolean isTransient(SQLException e) {
    return BUSY_OR_LOCKED.contains(e.getErrorCode() & 0xFF);
  }

  @Override
  public String reason(SQLException e) {
    return String.valueOf(e.getMessage())
        .replaceFirst("(?s)^\\[SQLITE_\\w+] [^(]*\\((.*)\\)$", "$1");
  }
}
