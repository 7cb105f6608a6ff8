package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds the row-level security policies that filter a read. A filter applies to every user, even
 * the database's owner, and only the policy's function knows which rows pass.
 */
record SecurityPolicies(JdbcSession session) {
  private static final String REMEDY =
      "let the policy's function return every row for this user, and confirm that with"
          + " row_security: 'filtered'";

  /** Counting this many rows takes a few hundredths of a second. */
  private static final int PROBED_ROWS = 100_000;

  /** The server lists only the policies on which the user has VIEW DEFINITION. */
  private static final String FILTERS =
      """
      SELECT p.name, SCHEMA_NAME(o.schema_id), o.name, f.predicate_definition, o.object_id
      FROM sys.security_policies p
      JOIN sys.security_predicates f ON f.object_id = p.object_id
      JOIN sys.objects o ON o.object_id = f.target_object_id
      WHERE p.is_enabled = 1 AND f.predicate_type = 0 ORDER BY f.predicate_definition\
      """;

  private record Filter(String policy, TableName table, String predicate, String tableId) {
    String describe() {
      return "the policy " + Problem.quote(policy) + " of " + table.sql();
    }
  }

  /** The filter on a table. {@code column} is any column of it that the user may read. */
  Optional<RowSecurityFilter> ofTable(String table, String column) {
    String id = session.value("SELECT " + TSql.objectId(table));
    Optional<RowSecurityFilter> listed = describe(filters(), filter -> filter.tableId().equals(id));
    RowCountProbe probe = new RowCountProbe(session, table, column);
    if (listed.isPresent()) {
      boolean hidesEveryRow = probe.findShortfall(1).isPresent();
      return listed.map(
          filter ->
              new RowSecurityFilter(filter.cause(), filter.definition(), hidesEveryRow, REMEDY));
    }
    if (TSql.hasPermission(session, "VIEW DEFINITION")) {
      return Optional.empty();
    }
    Optional<RowCountProbe.Counts> counts = probe.findShortfall(PROBED_ROWS);
    if (counts.isEmpty()) {
      return Optional.empty();
    }
    String cause = "a security policy on " + table + " that the user may not see";
    String remedy =
        "let the policy's function return every row for this user (if the table has no policy, have"
            + " an administrator run "
            + TSql.grant(session, "VIEW DEFINITION")
            + ")";
    return Optional.of(new RowSecurityFilter(cause, "", counts.get().seen() == 0, remedy));
  }

  /**
   * Returns the filter on a view, a query or a procedure. It combines the filters of the tables
   * that the columns come from, and of the tables that the SQL text names.
   *
   * @param object the quoted name of the view or the procedure; empty for a query
   */
  Optional<RowSecurityFilter> ofBatch(String batch, String object) {
    List<Filter> filters = filters();
    if (filters.isEmpty()) {
      return Optional.empty();
    }
    List<String> tables =
        BaseColumn.listOf(session, batch).stream().map(BaseColumn::table).toList();
    String text =
        batch
            + " "
            + session.first("SELECT OBJECT_DEFINITION(" + TSql.objectId(object) + ")").orElse("");
    return describe(
        filters,
        filter -> tables.contains(filter.table().sql()) || readsFrom(text, filter.table()));
  }

  /** Whether SQL has "FROM orders", "JOIN [sales].[orders]" or the like. */
  private static boolean readsFrom(String sql, TableName table) {
    return Pattern.compile(
            Strings.format(
                "(?iu)(\\bFROM|\\bJOIN)\\s+(%s\\.)?%s(?![\\w.])",
                Pattern.quote(String.valueOf(table.schema())), Pattern.quote(table.table())))
        .matcher(sql.replaceAll("[\\[\\]\"]", ""))
        .find();
  }

  private List<Filter> filters() {
    return session.list(
        FILTERS,
        row ->
            new Filter(row.get(0), new TableName(row.get(1), row.get(2)), row.get(3), row.get(4)));
  }

  private static Optional<RowSecurityFilter> describe(List<Filter> all, Predicate<Filter> applies) {
    List<Filter> filters = all.stream().filter(applies).toList();
    if (filters.isEmpty()) {
      return Optional.empty();
    }
    String cause = Strings.join(" and ", filters, Filter::describe);
    String definition = Strings.join("\n", filters, Filter::predicate);
    return Optional.of(new RowSecurityFilter(cause, definition, false, REMEDY));
  }
}
