package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Explains the read failures that row-level security or invalid UTF-8 cause.
 *
 * @param columns the columns that were read
 */
record ReadErrorExplainer(ReadSpec read, JdbcSession session, String relation, Schema columns) {
  private static final String INVALID_BYTES = "22021";

  /** Matches valid UTF-8 in a SQL_ASCII database, where each byte counts as a character. */
  private static final String UTF8 =
      "'^([\\x01-\\x7f]|[\\xc2-\\xdf][\\x80-\\xbf]|[\\xe0-\\xef][\\x80-\\xbf]{2}|[\\xf0-\\xf4][\\x80-\\xbf]{3})*$'";

  /** Opens a reader whose failures are explained. */
  BatchReader around(Supplier<BatchReader> open) {
    BatchReader rows = explaining(open);
    return new BatchReader() {
      @Override
      public @Nullable Batch next() {
        try {
          return rows.next();
        } catch (TidemarkException e) {
          throw explain(e);
        }
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }

  <T> T explaining(Supplier<T> work) {
    try {
      return work.get();
    } catch (TidemarkException e) {
      throw explain(e);
    }
  }

  private TidemarkException explain(TidemarkException e) {
    ServerErrorMessage server =
        e.getCause() instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    if (server == null) {
      return e;
    }
    if ("check_enable_rls".equals(server.getRoutine())) {
      return new TidemarkException(
              ErrorCode.ROWS_HIDDEN,
              "a policy would hide rows of " + read.key() + ": " + server.getMessage(),
              read.place(),
              "read it as a role that has BYPASSRLS; or, if the visible rows are all that you want,"
                  + " set row_security: 'filtered' on the read")
          .because(e);
    }
    return INVALID_BYTES.equals(server.getSQLState()) ? invalidText(e) : e;
  }

  private TidemarkException invalidText(TidemarkException e) {
    session.drop();
    if (!session
        .first("SELECT current_setting('server_encoding')")
        .orElse("")
        .equals("SQL_ASCII")) {
      return e;
    }
    Column column = firstInvalidColumn().orElse(null);
    String name = column == null ? "the_column" : Identifiers.quote(column.name());
    String decoded =
        "convert_from(convert(convert_to(" + name + ", 'SQL_ASCII'), 'WIN1252', 'UTF8'), 'UTF8')";
    String fix;
    if (column == null || !isText(column) || DatabaseReadSupport.query(read).isPresent()) {
      fix =
          "correct those values at the source; or, if the text is Windows-1252, select "
              + decoded
              + " in the read's 'query'";
    } else {
      fix =
          Strings.format(
              "correct those values at the source. If they are Windows-1252, and the application"
                  + " reads UTF-8, run UPDATE %s SET %s = %s WHERE %s !~ %s; or leave the source as"
                  + " it is, and select the same expression in the read's 'query'",
              relation, name, decoded, name, UTF8);
    }
    return new TidemarkException(
            ErrorCode.VALUE_DOES_NOT_FIT,
            (column == null ? "a column" : "the column " + Problem.quote(column.name()))
                + " of "
                + read.key()
                + " holds bytes that are not UTF-8, which a SQL_ASCII database stores unchecked",
            read.place(),
            fix)
        .because(e);
  }

  private static boolean isText(Column column) {
    return PostgresTypes.nativeName(column).matches("text|(var)?char[^\\[]*");
  }

  /** The server's error names no column, so this scans for the first bad value. */
  private Optional<Column> firstInvalidColumn() {
    StringJoiner place = new StringJoiner(" ", "CASE ", " END");
    for (int i = 0; i < columns.size(); i++) {
      String name = Identifiers.quote(columns.get(i).name());
      place.add("WHEN " + name + "::text COLLATE \"C\" !~ " + UTF8 + " THEN " + i);
    }
    return session
        .first(
            Strings.format(
                "SELECT n FROM (SELECT %s AS n FROM %s) AS bad WHERE n >= 0 LIMIT 1",
                place, relation))
        .map(n -> columns.get(Integer.parseInt(n)));
  }
}
