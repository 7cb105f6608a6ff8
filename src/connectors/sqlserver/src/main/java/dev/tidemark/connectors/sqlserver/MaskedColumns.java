package dev.tidemark.connectors.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Finds the columns that dynamic data masking hides from the user. The server gives a mask such as
 * {@code xxxx} or 0 in place of each value, without an error.
 */
record MaskedColumns(JdbcSession session, ReadSpec read) {
  /** UNMASK is granted on the database or, from SQL Server 2022 on, on anything inside it. */
  private static final String MASKED_FOR_USER =
      """
      SELECT SCHEMA_NAME(t.schema_id), t.name, c.name
      FROM sys.masked_columns c JOIN sys.tables t ON t.object_id = c.object_id
      WHERE c.is_masked = 1 AND COALESCE(HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'UNMASK'), 0) = 0
        AND COALESCE(HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME(t.schema_id)) + '.' + QUOTENAME(t.name),
          'OBJECT', 'UNMASK', c.name, 'COLUMN'), 0) = 0\
      """;

  /**
   * Adds the masked columns and a warning to the description of a batch's result. It refuses a
   * masked column by which rows would be told apart or divided.
   */
  Source.Description addTo(Source.Description plain, String batch) {
    List<String> masked = namesIn(batch);
    if (masked.isEmpty()) {
      return plain;
    }
    String grant = "have an administrator run " + TSql.grant(session, "UNMASK");
    Optional<String> splitKey = KeyRangeSplitter.column(read, plain.columns(), plain.primaryKey());
    for (String name : masked) {
      if (plain.primaryKey().contains(name) || splitKey.equals(Optional.of(name))) {
        throw new TidemarkException(
            ErrorCode.BAD_KEY,
            Strings.format(
                "the key column %s of %s is masked, so its rows cannot be told apart",
                Problem.quote(name), read.key()),
            read.place(),
            grant);
      }
    }
    String used =
        masked.stream()
            .filter(name -> ChangeLogSupport.readsColumn(read, name))
            .map(Problem::quote)
            .collect(joining(", "));
    Problem warning =
        new Problem(
            ErrorCode.VALUES_MASKED,
            "the server gives masks in place of the values of " + used + " in " + read.key(),
            read.place(),
            grant + " and then run with --full-refresh, or list the other columns under 'columns'");
    return new Source.Description(
        plain.columns(),
        plain.primaryKey(),
        plain.splitBy(),
        plain.origin(),
        used.isEmpty() ? List.of() : List.of(warning),
        masked);
  }

  private List<String> namesIn(String batch) {
    List<List<String>> masked =
        session.list(
            MASKED_FOR_USER,
            row -> List.of(new TableName(row.get(0), row.get(1)).sql(), row.get(2)));
    if (masked.isEmpty()) {
      return List.of();
    }
    return BaseColumn.listOf(session, batch).stream()
        .filter(column -> masked.contains(List.of(column.table(), column.name())))
        .map(BaseColumn::shownAs)
        .filter(name -> !name.isEmpty())
        .toList();
  }
}
