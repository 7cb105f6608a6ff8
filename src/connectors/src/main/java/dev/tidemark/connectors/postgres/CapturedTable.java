package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.LogReads;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A table whose log is read, as the catalog has it now. */
final class CapturedTable {
  /**
   * What a table was like at a position. The log tells of no change to any of this.
   *
   * @param publication see {@link Publications#membership}
   * @param parts the tables that hold its rows: itself, or its partitions
   */
  record Memory(long table, String publication, List<Attribute> columns, List<Part> parts) {
    Optional<Attribute> column(String name) {
      return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    Optional<Part> part(long oid) {
      return parts.stream().filter(part -> part.oid() == oid).findFirst();
    }
  }

  /** A column, whose number stays when it is renamed. */
  record Attribute(int number, String name, String type) {}

  /** A table with rows, whose file is another after a TRUNCATE. */
  record Part(long oid, long file) {}

  private final Session session;
  private final ReadSpec read;
  private final String name;
  private final long oid;
  private final String kind;

  CapturedTable(Session session, ReadSpec read) {
    this.session = session;
    this.read = read;
    name = TableName.parse(read.entity(), read.place()).sql();
    List<String> row =
        session
            .rows(
                "SELECT oid, relkind::text || relpersistence::text FROM pg_class WHERE oid ="
                    + " to_regclass("
                    + Identifiers.literal(name)
                    + ")")
            .stream()
            .findFirst()
            .orElseThrow(() -> PostgresSource.noSuchTable(session, read));
    oid = Long.parseLong(row.get(0));
    kind = row.get(1);
  }

  String name() {
    return name;
  }

  long oid() {
    return oid;
  }

  boolean isTable() {
    return kind.matches("[rp]p");
  }

  /** A query for the table and all that inherit from it. */
  String family() {
    return "WITH RECURSIVE family(oid) AS (SELECT "
        + oid
        + "::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid) TABLE"
        + " family";
  }

  private List<Part> parts() {
    return session
        .rows(
            "SELECT oid, relfilenode FROM pg_class WHERE relkind = 'r' AND oid IN ("
                + family()
                + ") ORDER BY oid")
        .stream()
        .map(row -> new Part(Long.parseLong(row.get(0)), Long.parseLong(row.get(1))))
        .toList();
  }

  /** Whether it is partitioned, and has no partition yet. */
  boolean isBare() {
    return parts().isEmpty();
  }

  boolean isCoveredBy(Set<Long> published) {
    return !published.isEmpty()
        && ((kind.startsWith("p") && published.contains(oid))
            || parts().stream().allMatch(part -> published.contains(part.oid())));
  }

  List<Need> needs() {
    if (!isTable()) {
      return List.of(
          Need.byHand(
              name + " is a view, or a table that has no log",
              "read the tables behind it, or read it with a cursor"));
    }
    Stream<Need> unlogged =
        session
            .column(
                "SELECT oid::regclass FROM pg_class WHERE (relkind = 'f' OR relpersistence <> 'p')"
                    + " AND oid IN ("
                    + family()
                    + ")")
            .stream()
            .map(
                part ->
                    Need.byHand(
                        "the partition " + part + " has no log",
                        "make it an ordinary table, or read " + name + " with a cursor"));
    Stream<Need> generated =
        session
            .column(
                "SELECT attname FROM pg_attribute WHERE attrelid = "
                    + oid
                    + " AND attgenerated <> '' AND NOT attisdropped")
            .stream()
            .filter(column -> LogReads.selects(read, column))
            .map(
                column ->
                    Need.byHand(
                        "the generated column "
                            + Problem.show(column)
                            + " of "
                            + name
                            + " is not in the log",
                        "list the others under 'columns', and compute it in the pipeline's SQL"));
    return Stream.concat(unlogged, generated).toList();
  }

  /** Gives each part that lacks one a way to tell which row was changed. */
  List<String> identityStatements() {
    return session.column(
        "SELECT 'ALTER TABLE ' || oid::regclass || ' REPLICA IDENTITY FULL' FROM pg_class WHERE"
            + " relkind = 'r' AND relreplident <> 'f' AND pg_get_replica_identity_index(oid) IS"
            + " NULL AND oid IN ("
            + family()
            + ") ORDER BY oid");
  }

  /** A key that is checked only at the commit can be in two rows until then. */
  List<String> key() {
    return session.column(
        "SELECT attname FROM (SELECT indkey, indnkeyatts FROM pg_index WHERE indrelid = "
            + oid
            + " AND indimmediate AND (indisreplident OR indisprimary) ORDER BY indisreplident DESC"
            + " LIMIT 1) i, unnest(indkey) WITH ORDINALITY AS k(num, n), pg_attribute WHERE"
            + " attrelid = "
            + oid
            + " AND attnum = k.num AND n <= indnkeyatts ORDER BY n");
  }

  Memory memory(String publication) {
    return new Memory(
        oid,
        publication,
        session
            .rows(
                "SELECT attnum, attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE"
                    + " attrelid = "
                    + oid
                    + " AND attnum > 0 AND NOT attisdropped ORDER BY attnum")
            .stream()
            .map(row -> new Attribute(Integer.parseInt(row.get(0)), row.get(1), row.get(2)))
            .toList(),
        parts());
  }

  /** What has happened between two memories that the log does not make up for. */
  Optional<Problem> gap(Memory then, Memory now) {
    if (then.table() != now.table()) {
      return Optional.of(ChangeLog.gap(read, "it is another table than the one that was read"));
    }
    if (!then.publication().equals(now.publication())) {
      return Optional.of(
          ChangeLog.gap(
              read,
              "its publication was altered or replaced, or the table was out of it for a time"));
    }
    return now.parts().stream()
        .filter(part -> then.part(part.oid()).isEmpty())
        .flatMap(part -> cameWithRows(part).stream())
        .findFirst()
        .map(
            part ->
                ChangeLog.gap(
                    read,
                    "the partition "
                        + part
                        + " was attached with rows in it, which are not in the log"));
  }

  /** The name of a partition, if it has a row that is older than its place in the table. */
  private Optional<String> cameWithRows(Part part) {
    // One that was created in its place got its row type in the same statement.
    List<String> attached =
        session
            .rows(
                "SELECT inhrelid::regclass, coalesce(pg_get_partition_constraintdef(inhrelid),"
                    + " 'true'), i.xmin, i.cmin, (t.xmin = i.xmin)::text FROM pg_inherits i JOIN"
                    + " pg_type t ON typrelid = inhrelid WHERE inhrelid = "
                    + part.oid())
            .get(0);
    String since = "'" + attached.get(2) + "'::xid";
    return session
        .first(
            "SELECT 1 FROM "
                + name
                + " WHERE tableoid = "
                + part.oid()
                + " AND ("
                + attached.get(1)
                + ") AND (xmin = "
                + since
                + " AND cmin::text::bigint < "
                + attached.get(3)
                + (attached.get(4).equals("true") ? "" : " OR age(xmin) > age(" + since + ")")
                + ") LIMIT 1")
        .map(found -> attached.get(0));
  }
}
