package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Shape;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The publications through which tables are captured. */
record Publications(Session session) {
  static final Option<String> OPTION =
      Option.of(
          "publication",
          Shape.NAME,
          "With `cdc`, the publication that covers the table. If absent, `pz_<connection>` if that"
              + " exists, else `tidemark_<connection>`.");

  String nameOf(ReadSpec table) {
    String connection = table.connection().name();
    return table
        .options()
        .find(OPTION)
        .or(() -> ask("pz_" + connection, "pubname"))
        .orElse("tidemark_" + connection);
  }

  /** Whether changes to partitions are logged as the table's own. */
  boolean goesByRoot(ReadSpec table) {
    return ask(nameOf(table), "pubviaroot::text").orElse("").equals("true");
  }

  private Optional<String> ask(String name, String expression) {
    return session.first(
        "SELECT "
            + expression
            + " FROM pg_publication p WHERE pubname = "
            + Identifiers.literal(name)
            + "::name");
  }

  /**
   * What a table lacks. Its identity comes first, since a published table without one refuses
   * updates.
   */
  List<Need> needs(ReadSpec table) {
    CapturedTable captured = new CapturedTable(session, table);
    List<Need> needs = new ArrayList<>(captured.needs());
    if (!captured.isTable()) {
      return needs;
    }
    String name = nameOf(table);
    String shown = "the publication " + Problem.show(name);
    String quoted = Identifiers.quote(name);
    List<String> identity = captured.identityStatements();
    Function<String, String[]> adding =
        statement -> Stream.concat(identity.stream(), Stream.of(statement)).toArray(String[]::new);
    Optional<String> isWhole =
        ask(name, "(pubinsert AND pubupdate AND pubdelete AND pubtruncate)::text");
    if (isWhole.isEmpty()) {
      needs.add(
          Need.ofSql(
              "there is no publication " + Problem.show(name) + " for " + captured.name(),
              adding.apply("CREATE PUBLICATION " + quoted + " FOR TABLE " + captured.name())));
      return needs;
    }
    if (isWhole.get().equals("false")) {
      needs.add(
          Need.byHand(
              shown + " leaves out some kinds of change",
              "name another in 'publication', or run ALTER PUBLICATION "
                  + quoted
                  + " SET (publish = 'insert, update, delete, truncate')"));
    }
    // Row filters and column lists came with version 15.
    List<List<String>> published =
        session.rows(
            "SELECT format('%I.%I', schemaname, tablename)::regclass::oid, to_jsonb(t) ->>"
                + " 'rowfilter', (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute"
                + " WHERE attrelid = format('%I.%I', schemaname, tablename)::regclass AND attnum >"
                + " 0 AND NOT attisdropped AND attgenerated = '' AND NOT jsonb_exists(to_jsonb(t)"
                + " -> 'attnames', attname)) FROM pg_publication_tables t WHERE pubname = "
                + Identifiers.literal(name)
                + "::name AND (schemaname, tablename) IN (SELECT nspname, relname FROM pg_class c"
                + " JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid IN ("
                + captured.family()
                + "))");
    Set<Long> oids = published.stream().map(row -> Long.valueOf(row.get(0))).collect(toSet());
    if (!captured.isCoveredBy(oids)
        && !(oids.isEmpty()
            && captured.isBare()
            && ask(name, isNamed(captured)).orElseThrow().equals("true"))) {
      needs.add(
          Need.ofSql(
              shown + " does not cover " + captured.name(),
              adding.apply("ALTER PUBLICATION " + quoted + " ADD TABLE " + captured.name())));
    } else if (!identity.isEmpty()) {
      needs.add(
          Need.ofSql(
              captured.name() + " has no replica identity", identity.toArray(String[]::new)));
    }
    if (published.stream().anyMatch(row -> !(row.get(1) + row.get(2)).isEmpty())) {
      needs.add(
          Need.byHand(
              shown + " has only some rows or columns of " + captured.name(),
              "name another in 'publication', and filter in the pipeline's SQL"));
    }
    return needs;
  }

  private static String isNamed(CapturedTable captured) {
    return "(puballtables OR EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = p.oid AND"
        + " prrelid = "
        + captured.oid()
        + "))::text";
  }

  /**
   * Text that is different once a table has been out of its publication, or that has been altered.
   */
  String membership(ReadSpec table) {
    long oid = new CapturedTable(session, table).oid();
    String bySchema =
        session.first("SELECT to_regclass('pg_publication_namespace')").orElseThrow().isEmpty()
            ? "NULL"
            : "(SELECT min(oid) FROM pg_publication_namespace WHERE pnpubid = p.oid AND pnnspid ="
                + " (SELECT relnamespace FROM pg_class WHERE oid = "
                + oid
                + "))";
    return ask(
            nameOf(table),
            "concat_ws('/', p.oid, p.xmin, (SELECT min(oid) FROM pg_publication_rel WHERE prpubid ="
                + " p.oid AND (prrelid = "
                + oid
                + " OR prrelid IN (SELECT pg_partition_ancestors("
                + oid
                + ")))), "
                + bySchema
                + ")")
        .orElse("");
  }

  List<String> undoing(ReadSpec table) {
    String name = nameOf(table);
    String relation = TableName.parse(table.entity(), table.place()).sql();
    return ask(
            name,
            "(SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid ="
                + " to_regclass("
                + Identifiers.literal(relation)
                + "))")
        .filter(oid -> !oid.isEmpty())
        .map(oid -> "ALTER PUBLICATION " + Identifiers.quote(name) + " DROP TABLE " + relation)
        .stream()
        .toList();
  }
}
