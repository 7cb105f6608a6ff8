package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.groupingBy;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Queries the publications through which tables are captured. */
record Publications(JdbcSession session) {
  static final Option<String> OPTION =
      Option.of(
          "publication",
          OptionType.NAME,
          "With `cdc`, the publication that covers the table. If absent, `pz_<connection>` if that"
              + " exists, else `tidemark_<connection>`.");

  /** Follows each part up through the tables of which it is a partition. */
  private static final String ANCESTORS =
      """
      WITH RECURSIVE up(part, rel, links) AS (
        SELECT oid, oid, '' FROM pg_class WHERE relkind = 'r' AND oid IN ($family)
        UNION ALL SELECT part, inhparent, links || '/' || i.xmin FROM up JOIN pg_inherits i ON inhrelid = rel
          JOIN pg_class c ON c.oid = rel AND relispartition),
      p AS (SELECT oid, puballtables FROM pg_publication WHERE pubname = $name::name)
      SELECT part, 'all' FROM up, p WHERE puballtables AND rel = part
      UNION ALL SELECT part, 'table ' || r.xmin || links FROM up, p, pg_publication_rel r WHERE prpubid = p.oid AND prrelid = rel
      """;

  /** A table's dependency on its schema is rewritten when the table moves to another schema. */
  private static final String BY_SCHEMA =
      """
      UNION ALL SELECT part, 'schema ' || d.xmin || '@' || n.xmin || links FROM up, p, pg_depend d, pg_publication_namespace n
      WHERE classid = 'pg_class'::regclass AND objid = rel AND refclassid = 'pg_namespace'::regclass
        AND pnnspid = refobjid AND pnpubid = p.oid
      """;

  static String defaultName(ReadSpec table) {
    return "tidemark_" + table.connection().name();
  }

  String nameOf(ReadSpec table) {
    String connection = table.connection().name();
    return table
        .options()
        .find(OPTION)
        .or(() -> queryField("pz_" + connection, "pubname"))
        .orElse(defaultName(table));
  }

  /** Whether changes to partitions are logged as the table's own. */
  boolean publishesViaRoot(ReadSpec table) {
    return queryField(nameOf(table), "pubviaroot::text").orElse("").equals("true");
  }

  private Optional<String> queryField(String name, String expression) {
    return session.first(
        Strings.format(
            "SELECT %s FROM pg_publication p WHERE pubname = %s::name",
            expression, Identifiers.literal(name)));
  }

  /** Publications of schemas came with version 15. */
  private boolean supportsSchemas() {
    return !session.value("SELECT to_regclass('pg_publication_namespace')").isEmpty();
  }

  /**
   * Returns, for each part's OID, the <i>routes</i> by which the publication covers that part: as
   * one of all tables, by name, or by schema, either directly or through a parent. A route includes
   * the ids of the transactions that created it. So if a part still has an earlier route, the part
   * has been published without interruption.
   */
  Map<String, List<String>> routes(CapturedTable table) {
    String query = table.fill(ANCESTORS + (supportsSchemas() ? BY_SCHEMA : "") + "ORDER BY 1, 2");
    return session.rows(query.replace("$name", Identifiers.literal(nameOf(table.read())))).stream()
        .collect(
            groupingBy(
                row -> row.get(0), Collectors.mapping(row -> row.get(1), Collectors.toList())));
  }

  /** Returns text that changes if the publication is altered, or the table leaves it for a time. */
  String membership(CapturedTable table) {
    String byName =
        "(SELECT min(oid) FROM pg_publication_rel WHERE prpubid = p.oid AND (prrelid = $table OR"
            + " prrelid IN (SELECT pg_partition_ancestors($table))))";
    String bySchema =
        !supportsSchemas()
            ? "NULL"
            : "(SELECT min(oid) FROM pg_publication_namespace WHERE pnpubid = p.oid AND pnnspid ="
                + " (SELECT relnamespace FROM pg_class WHERE oid = $table))";
    String membership = "concat_ws('/', p.oid, p.xmin, " + byName + ", " + bySchema + ")";
    return queryField(nameOf(table.read()), table.fill(membership)).orElse("");
  }

  List<String> undoStatements(ReadSpec table) {
    String name = nameOf(table);
    String relation = TableName.parse(table.entity(), table.place()).sql();
    String member =
        "(SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = %s)";
    String oid =
        queryField(name, Strings.format(member, PostgresTypes.regclass(relation))).orElse("");
    String drop = "ALTER PUBLICATION " + Identifiers.quote(name) + " DROP TABLE " + relation;
    return oid.isEmpty() ? List.of() : List.of(drop);
  }
}
