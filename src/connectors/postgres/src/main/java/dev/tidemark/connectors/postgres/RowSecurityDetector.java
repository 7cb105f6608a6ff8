package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds the row-level security policies that apply to a read of a table, a view or a query.
 *
 * @param relation what the read selects from
 */
record RowSecurityDetector(JdbcSession session, String relation, boolean isQuery) {
  private static final String ME = "(SELECT oid FROM pg_roles WHERE rolname = current_user)";

  /**
   * Lists the tables that this transaction locked while planning the read, each with the role for
   * which its policies are checked. A view reads as its owner, unless it is a security_invoker
   * view. A partition or child that is read through its parent has only the parent's policies.
   */
  private static final String PLANNED_TABLES =
      """
      WITH locked AS (
        SELECT relation AS oid FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
      ), viewed AS (
        SELECT d.refobjid AS oid,
          CASE WHEN (SELECT option_value::boolean FROM pg_options_to_table(v.reloptions)
            WHERE option_name = 'security_invoker') THEN $me ELSE v.relowner END AS reader
        FROM pg_class v JOIN pg_rewrite w ON w.ev_class = v.oid AND w.ev_type = '1'
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid
          AND d.refclassid = 'pg_class'::regclass
        WHERE v.relkind = 'v' AND v.oid IN (TABLE locked)
      )
      TABLE viewed UNION
      SELECT oid, $me FROM locked WHERE oid NOT IN (SELECT oid FROM viewed)
        AND oid NOT IN (SELECT inhrelid FROM pg_inherits WHERE inhparent IN (TABLE locked))
      """
          .replace("$me", ME);

  /** Comes after a subquery of tables and roles, and returns a row for each policy that applies. */
  private static final String POLICIES =
      """
       AS t(oid, reader) JOIN pg_class c ON c.oid = t.oid JOIN pg_roles r ON r.oid = t.reader
      LEFT JOIN pg_policy p ON p.polrelid = c.oid AND p.polcmd IN ('r', '*')
        AND p.polqual IS NOT NULL AND EXISTS (SELECT FROM unnest(p.polroles) AS g
          WHERE CASE WHEN g = 0 THEN true ELSE pg_has_role(r.oid, g, 'USAGE') END)
      WHERE c.relrowsecurity AND NOT (r.rolsuper OR r.rolbypassrls)
        AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE'))
      ORDER BY 1, 2, 5
      """;

  private static final String COLUMNS =
      """
      SELECT c.oid::regclass::text, quote_ident(r.rolname), (r.rolname = current_user)::int,
        (has_schema_privilege(c.relnamespace, 'USAGE')
          AND has_any_column_privilege(c.oid, 'SELECT'))::int,
        p.polname, p.polpermissive::int, pg_get_expr(p.polqual, p.polrelid)
      FROM
      """;

  private static final Pattern CONTEXT =
      Pattern.compile(
          "\\b(?:CURRENT_USER|CURRENT_ROLE|SESSION_USER)\\b|\\b(current_setting\\('[\\w.]+')");

  private record Policy(String name, boolean isPermissive, String condition) {}

  /** A table whose row-level security applies to the role that reads it. */
  private record SecuredTable(
      String name, String role, boolean isOwnRole, boolean isReadable, List<Policy> policies) {
    /** A row must pass any permissive policy, and every restrictive one. */
    boolean admitsEveryRow() {
      return conditions(true).contains("true")
          && conditions(false).stream().allMatch("true"::equals);
    }

    boolean admitsNoRow() {
      return conditions(true).stream().allMatch("false"::equals)
          || conditions(false).contains("false");
    }

    List<String> conditions(boolean permissive) {
      return policies.stream()
          .filter(policy -> policy.isPermissive() == permissive)
          .map(Policy::condition)
          .sorted()
          .toList();
    }

    String cause() {
      if (conditions(true).isEmpty()) {
        return "the row-level security of "
            + name
            + ", which has no policy that lets the role "
            + role
            + " read";
      }
      return (policies.size() == 1 ? "the policy " : "the policies ")
          + Strings.list(policies, policy -> Problem.quote(policy.name()))
          + " of "
          + name;
    }
  }

  /**
   * If no policy is known to apply, makes the next COPY fail instead of filtering rows. This covers
   * tables that only a function reads, and a policy that is created just now.
   */
  void refuseUnknownPolicies() {
    if (securedTables().isEmpty()) {
      try (Statement statement = session.connection().createStatement()) {
        statement.execute("SET LOCAL row_security = off");
      } catch (SQLException e) {
        throw session.explain(e);
      }
    }
  }

  /** The policies that hide rows from this session, if any do. */
  Optional<RowSecurityFilter> filter() {
    List<SecuredTable> tables =
        securedTables().stream().filter(table -> !table.admitsEveryRow()).toList();
    if (tables.isEmpty()) {
      return Optional.empty();
    }
    boolean isClosed = tables.stream().anyMatch(SecuredTable::admitsNoRow);
    // An outer join or a UNION can give rows although one of its tables gives none.
    boolean hidesEveryRow =
        (isClosed || tables.stream().anyMatch(this::hidesItsRows)) && showsNoRow(relation);
    // Letting a view's owner bypass the policies would show the hidden rows to all its users.
    String remedy =
        tables.stream().allMatch(SecuredTable::isOwnRole)
            ? "have an administrator run ALTER ROLE " + tables.get(0).role() + " BYPASSRLS"
            : "read the view's tables in place of the view, as a role that has BYPASSRLS";
    String cause = Strings.join(" and ", tables, SecuredTable::cause);
    String definition = tables.stream().map(this::definition).sorted().collect(joining("\n"));
    return Optional.of(
        new RowSecurityFilter(cause, definition, hidesEveryRow, remedy, hidesEveryRow && isClosed));
  }

  /** A table's conditions, with the values of the role and the settings that they depend on. */
  private String definition(SecuredTable table) {
    String conditions = table.conditions(true) + " " + table.conditions(false);
    return CONTEXT
        .matcher(conditions)
        .results()
        .map(found -> found.group(1) == null ? found.group() : found.group(1) + ", true)")
        .distinct()
        .map(expression -> session.first("SELECT " + expression).orElse(""))
        .collect(joining(" ", conditions + " ", ""));
  }

  private List<SecuredTable> securedTables() {
    String oid = PostgresTypes.regclass(relation);
    String query =
        "SELECT relkind FROM pg_class WHERE oid = "
            + oid
            + " AND (relkind = 'v' OR row_security_active(oid))";
    String kind =
        isQuery
            ? "v"
            : session.catalog(query).stream().map(row -> row.get(0)).findFirst().orElse("");
    if (!kind.equals("v")) {
      return kind.isEmpty() ? List.of() : policiesOf("SELECT " + oid + "::oid, " + ME);
    }
    if (!session.hasRows("SELECT 1 FROM pg_class WHERE relrowsecurity LIMIT 1")) {
      return List.of();
    }
    return session.transaction(
        "BEGIN READ ONLY",
        () -> {
          session.rows("EXPLAIN SELECT FROM " + relation);
          return policiesOf(PLANNED_TABLES);
        });
  }

  private List<SecuredTable> policiesOf(String tables) {
    Map<List<String>, SecuredTable> found = new LinkedHashMap<>();
    for (List<String> row : session.rows(COLUMNS + "(" + tables + ")" + POLICIES)) {
      boolean isOwnRole = row.get(2).equals("1");
      boolean isReadable = row.get(3).equals("1");
      SecuredTable table =
          found.computeIfAbsent(
              row.subList(0, 2),
              key ->
                  new SecuredTable(
                      key.get(0), key.get(1), isOwnRole, isReadable, new ArrayList<>()));
      if (!row.get(4).isEmpty()) {
        table.policies().add(new Policy(row.get(4), row.get(5).equals("1"), row.get(6)));
      }
    }
    return List.copyOf(found.values());
  }

  /** Whether the table stores rows, going by its size and statistics, and shows none of them. */
  private boolean hidesItsRows(SecuredTable table) {
    String oid = Identifiers.literal(table.name()) + "::regclass";
    return table.isOwnRole()
        && table.isReadable()
        && showsNoRow(table.name())
        && session.hasRows(
            Strings.format(
                "SELECT 1 FROM (SELECT relid FROM pg_partition_tree(%s) UNION SELECT %s) AS part"
                    + " WHERE pg_relation_size(relid) > 0 AND (pg_stat_get_live_tuples(relid) > 0"
                    + " OR pg_stat_get_dead_tuples(relid) = 0) LIMIT 1",
                oid, oid));
  }

  private boolean showsNoRow(String from) {
    return !session.hasRows("SELECT 1 FROM " + from + " LIMIT 1");
  }
}
