package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds which transactions wrote the rows of one part of a table. A row keeps that transaction id,
 * its xmin, through VACUUM FULL and CLUSTER. An ALTER TABLE that rewrites the table sets the xmin
 * of every row to its own id.
 */
final class PartitionRowProbe {
  /** How many rows a part has, and the oldest transaction that wrote one. */
  record RowSummary(long rows, @Nullable Long oldestXid) {}

  private static final String ACCESS =
      """
      SELECT oid::regclass, (has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT'))::text,
        has_table_privilege($table::oid, 'SELECT')::text, coalesce(pg_get_partition_constraintdef(oid), 'true')
      FROM pg_class WHERE oid = $part\
      """;

  /**
   * Finds the commands that made a part belong to the table. The xmin of a system column's catalog
   * row is the transaction that created the part.
   */
  private static final String ARRIVAL =
      """
      WITH RECURSIVE link(parent, x, c) AS (
        SELECT inhparent, xmin::text, cmin::text FROM pg_inherits WHERE inhrelid = $part
        UNION SELECT inhparent, i.xmin::text, i.cmin::text FROM link JOIN pg_inherits i ON inhrelid = parent AND parent <> $table)
      SELECT x, c, (x = (SELECT xmin::text FROM pg_attribute WHERE attrelid = $part AND attnum = -1))::text FROM (
        SELECT x, c FROM link WHERE parent IN ($family)
        UNION SELECT xmin::text, cmin::text FROM pg_publication_rel WHERE prrelid = $part AND 'table ' || xmin IN ($routes)
        UNION SELECT xmin::text, cmin::text FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = $part
          AND refclassid = 'pg_namespace'::regclass AND 'schema ' || xmin IN ($routes)) steps\
      """;

  private final CapturedTable table;
  private final long part;
  private final String name;
  private final boolean isReadable;

  /** A FROM clause, and the start of a WHERE clause. */
  private final String source;

  PartitionRowProbe(CapturedTable table, long part) {
    this.table = table;
    this.part = part;
    List<String> row =
        table.session().rows(fill(ACCESS)).stream()
            .findFirst()
            .orElseThrow(
                () -> new TidemarkException(ChangeLogSupport.alteredDuringRun(table.read())));
    name = row.get(0);
    boolean isDirect = row.get(1).equals("true");
    isReadable = isDirect || row.get(2).equals("true");
    // A grant on the parent is enough to read a partition through it.
    source =
        isDirect
            ? " FROM ONLY " + name + " WHERE true"
            : " FROM " + table.name() + " WHERE tableoid = " + part + " AND (" + row.get(3) + ")";
  }

  private String fill(String query) {
    return table.fill(query).replace("$part", Long.toString(part));
  }

  String name() {
    return name;
  }

  /** A role that has grants on columns alone may not read xmin. */
  boolean isReadable() {
    return isReadable;
  }

  /** Whether any row is older than a transaction, ignoring rows written by {@code others}. */
  boolean hasOlderRow(long xid, Collection<Long> others) {
    return has(
        olderThan(Long.toString(xid))
            + others.stream().map(other -> " AND xmin <> '" + other + "'::xid").collect(joining()));
  }

  /** Ids wrap around, so a very old row seems to come from the future. */
  private static String olderThan(String xid) {
    return "age(xmin) NOT BETWEEN 0 AND age('" + xid + "'::xid)";
  }

  private boolean has(String condition) {
    return table.session().hasRows("SELECT 1" + source + " AND (" + condition + ") LIMIT 1");
  }

  RowSummary summarize() {
    String query = "SELECT count(*), (max(ARRAY[age(xmin), xmin::text::bigint]))[2]" + source;
    List<String> row = table.session().rows(query).get(0);
    return new RowSummary(
        Long.parseLong(row.get(0)), row.get(1).isEmpty() ? null : Long.valueOf(row.get(1)));
  }

  /** Whether a new part has a row from before it was both in the table and in the publication. */
  boolean joinedWithRows(List<String> routes) {
    boolean hasOwnRoutesOnly = routes.stream().allMatch(route -> route.matches("\\w+ [\\d@]+"));
    String ownRoutes =
        Stream.concat(Stream.of(""), hasOwnRoutesOnly ? routes.stream() : Stream.of())
            .map(route -> Identifiers.literal(route.replaceFirst("@.*", "")))
            .collect(joining(", "));
    List<String> isEarlier = new ArrayList<>();
    for (List<String> step : table.session().rows(fill(ARRIVAL).replace("$routes", ownRoutes))) {
      String xid = step.get(0);
      String orOlder = step.get(2).equals("true") ? "" : " OR " + olderThan(xid);
      isEarlier.add("xmin = '" + xid + "'::xid AND cmin::text::bigint < " + step.get(1) + orOlder);
    }
    return !isEarlier.isEmpty() && has(String.join(" OR ", isEarlier));
  }
}
