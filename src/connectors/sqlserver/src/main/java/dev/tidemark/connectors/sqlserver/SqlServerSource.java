package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.RowVersionCounter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Schema;
import java.time.ZonedDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The base class of the sources for tables, queries and procedures. Only committed rows are read,
 * with no hint that could skip or repeat a row.
 */
abstract class SqlServerSource implements Source {
  final ReadSpec read;
  final JdbcSession session;
  final String origin;

  SqlServerSource(ReadSpec read, SqlServerDatabase database) {
    this.read = read;
    session = JdbcSession.toRead(database, read);
    origin = database.origin();
  }

  /** The columns of a batch's first result, in order. */
  Map<String, SqlServerType> columnsOf(String batch, String fix) {
    List<Map.Entry<String, SqlServerType>> found;
    try {
      found = TSql.describe(session, batch);
    } catch (TidemarkException e) {
      throw e.problem().code() == ErrorCode.READ_FAILED
          ? new TidemarkException(ErrorCode.READ_FAILED, e.problem().what(), read.place(), fix)
              .because(e)
          : e;
    }
    Map<String, SqlServerType> types = new LinkedHashMap<>();
    for (Map.Entry<String, SqlServerType> column : found) {
      if (column.getKey().isEmpty() || types.put(column.getKey(), column.getValue()) != null) {
        throw new TidemarkException(
            ErrorCode.BAD_NAMES,
            "a column of " + read.key() + " has no name, or the same name as another column",
            read.place(),
            "name each column with AS");
      }
    }
    if (types.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.READ_FAILED, read.key() + " returns no result", read.place(), fix);
    }
    return types;
  }

  static Schema schema(Map<String, SqlServerType> types) {
    return new Schema(
        types.entrySet().stream()
            .map(column -> column.getValue().column(column.getKey()))
            .toList());
  }

  @Override
  public Optional<RowVersionCounter> rowVersions(Cursor cursor) {
    if (cursor.type() != CursorType.ROWVERSION) {
      return Optional.empty();
    }
    // Read in this order, so that the last rowversion is never behind the first open one.
    CursorValue firstOpen = version("MIN_ACTIVE_ROWVERSION()");
    return Optional.of(
        new RowVersionCounter(
            firstOpen, lastVersion(), "if this lasts, find it with DBCC OPENTRAN"));
  }

  CursorValue lastVersion() {
    return version("@@DBTS");
  }

  private CursorValue version(String function) {
    return CursorType.ROWVERSION.parse(
        session.value("SELECT CONVERT(varchar(18), CAST(" + function + " AS binary(8)), 1)"));
  }

  @Override
  public Optional<ZonedDateTime> now() {
    return Optional.of(now(session));
  }

  static ZonedDateTime now(JdbcSession session) {
    DateTimes.Parsed now =
        DateTimes.parse(session.value("SELECT CAST(SYSDATETIMEOFFSET() AS varchar(40))"))
            .orElseThrow();
    return now.local().atZone(requireNonNull(now.offset()));
  }

  @Override
  public List<Problem> cursorWarnings(Cursor cursor) {
    if (cursor.type() != CursorType.ROWVERSION) {
      Problem late =
          DatabaseReadSupport.lateCommits(
              read, "on SQL Server, only a rowversion cursor prevents that");
      String fix = "use a rowversion column as the cursor, or " + late.fix();
      return List.of(new Problem(late.code(), late.what(), late.place(), fix));
    }
    String why =
        "it is read from a read-only database, which does not show a primary's open transactions";
    return TSql.isReadOnly(session)
        ? List.of(DatabaseReadSupport.lateCommits(read, why))
        : List.of();
  }

  @Override
  public void close() {
    session.close();
  }
}
