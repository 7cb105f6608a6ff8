package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current catalog information of a table whose changes are captured. A <i>part</i> is a
 * table that stores its rows: the table itself, a partition or a child table.
 */
final class CapturedTable {
  private static final String COLUMNS =
      "SELECT attnum, attname, format_type(atttypid, atttypmod), xmin, (atttypid >= 16384)::text"
          + " FROM pg_attribute WHERE attrelid = $table AND attnum > 0 AND NOT attisdropped ORDER"
          + " BY attnum";
  private static final String PARTS =
      "SELECT oid, relfilenode, reltoastrelid FROM pg_class WHERE relkind = 'r' AND oid IN"
          + " ($family) ORDER BY oid";

  private final JdbcSession session;
  private final ReadSpec read;
  private final String name;
  private final long oid;
  private final String kind;

  /** Whether the table has, or once had, partitions or child tables. */
  private final boolean hasSubclass;

  private @Nullable UserTypes userTypes;

  CapturedTable(JdbcSession session, ReadSpec read) {
    this.session = session;
    this.read = read;
    name = TableName.parse(read.entity(), read.place()).sql();
    String query = "SELECT oid, relkind, relhassubclass::text FROM pg_class WHERE oid = ";
    List<String> row =
        session.rows(query + PostgresTypes.regclass(name)).stream()
            .findFirst()
            .orElseThrow(() -> PostgresSource.noSuchTable(session, read));
    oid = Long.parseLong(row.get(0));
    kind = row.get(1);
    hasSubclass = row.get(2).equals("true");
  }

  JdbcSession session() {
    return session;
  }

  ReadSpec read() {
    return read;
  }

  String name() {
    return name;
  }

  long oid() {
    return oid;
  }

  boolean isTable() {
    return kind.matches("[rp]");
  }

  boolean isPartitioned() {
    return kind.equals("p");
  }

  /** Whether other tables inherit from this table with INHERITS. */
  boolean hasChildren() {
    return !isPartitioned() && hasSubclass && partNames().size() > 1;
  }

  /** Returns a query for the OIDs of the table and its descendants, except temporary tables. */
  String familyQuery() {
    return "WITH RECURSIVE family(oid) AS (SELECT "
        + oid
        + "::oid UNION SELECT inhrelid FROM pg_inherits JOIN family f ON inhparent = f.oid JOIN"
        + " pg_class child ON child.oid = inhrelid AND child.relpersistence <> 't') TABLE family";
  }

  /** Returns the names of the table's parts, by OID. */
  Map<Long, String> partNames() {
    if (!isPartitioned() && !hasSubclass) {
      return Map.of(oid, name);
    }
    Map<Long, String> names = new LinkedHashMap<>();
    String query =
        "SELECT oid, oid::regclass AS name FROM pg_class WHERE relkind = 'r' AND oid IN ($family)"
            + " ORDER BY oid";
    session.rows(fill(query)).forEach(row -> names.put(Long.valueOf(row.get(0)), row.get(1)));
    return names;
  }

  /** Returns the reasons why the table or a part is not logged, whatever the publication says. */
  List<Prerequisite> missingPrerequisites() {
    if (!isTable()) {
      return List.of(
          Prerequisite.manual(
              name + " is a view, or a table that has no log",
              "read the tables behind it, or read it with a cursor"));
    }
    String unlogged =
        "SELECT oid::regclass AS name, relkind FROM pg_class WHERE (relkind = 'f' OR relkind = 'r'"
            + " AND relpersistence <> 'p') AND oid IN ($family) ORDER BY oid";
    return session.list(fill(unlogged), row -> unlogged(row.get(0), row.get(1).equals("f")));
  }

  private Prerequisite unlogged(String part, boolean isForeign) {
    String first =
        isForeign ? "put its rows in an ordinary table" : "run ALTER TABLE " + part + " SET LOGGED";
    String fix = first + ", and then run with --full-refresh; or read " + name + " with a cursor";
    return Prerequisite.manual(part + " is a table that has no log", fix).losingChanges();
  }

  /**
   * Replaces {@code $table} in a query with the table's OID, and {@code $family} with {@link
   * #familyQuery}.
   */
  String fill(String query) {
    return query.replace("$table", Long.toString(oid)).replace("$family", familyQuery());
  }

  /**
   * Reads the current values of some columns. {@code filter} is the text that follows the FROM
   * clause.
   */
  BatchReader select(Schema columns, String filter) {
    String list = Strings.list(columns.columns(), column -> PostgresTypes.selected(column, read));
    return new CopyReader(session, "SELECT " + list + " FROM " + name + filter, columns);
  }

  private String keyIndex() {
    return "(SELECT * FROM pg_index WHERE indrelid = "
        + oid
        + " AND (indisreplident OR indisprimary) ORDER BY indisreplident DESC LIMIT 1) i";
  }

  /** Returns the columns of the replica identity index, or else of the primary key. */
  List<String> key() {
    return session.column(
        "SELECT attname FROM "
            + keyIndex()
            + ", unnest(indkey) WITH ORDINALITY AS k(num, n), pg_attribute WHERE attrelid = "
            + oid
            + " AND attnum = k.num AND n <= indnkeyatts ORDER BY n");
  }

  /** With a deferrable key, two rows can have the same key until the commit. */
  boolean hasDeferrableKey() {
    return session.hasRows("SELECT 1 FROM " + keyIndex() + " WHERE NOT indimmediate");
  }

  /** For an array column, the type of its items, or the type that their domain is based on. */
  String baseTypeOfItems(String column) {
    return session
        .first(
            "WITH RECURSIVE item(id) AS (SELECT atttypid FROM pg_attribute WHERE attrelid = "
                + oid
                + " AND attname = "
                + Identifiers.literal(column)
                + " UNION SELECT typbasetype FROM item JOIN pg_type t ON t.oid = id), base(id) AS"
                + " (SELECT typelem FROM item JOIN pg_type t ON t.oid = id UNION SELECT typbasetype"
                + " FROM base JOIN pg_type t ON t.oid = id) SELECT format_type(id, NULL) FROM base"
                + " JOIN pg_type t ON t.oid = id WHERE typtype <> 'd'")
        .orElse("");
  }

  UserTypes userTypes() {
    if (userTypes == null) {
      userTypes = new UserTypes(session, oid);
    }
    return userTypes;
  }

  /** Returns a checkpoint of the table's current state in the catalog. */
  TableCheckpoint checkpoint() {
    Publications publications = new Publications(session);
    // Read this first, so that any change after the catalog queries counts as newer.
    long nextXid = session.number("SELECT xid(pg_snapshot_xmax(pg_current_snapshot()))");
    List<TableCheckpoint.Attribute> columns = session.list(fill(COLUMNS), this::attribute);
    Map<String, List<String>> routes = publications.routes(this);
    List<TableCheckpoint.Part> parts = new ArrayList<>();
    for (List<String> row : session.rows(fill(PARTS))) {
      long[] ids = row.stream().mapToLong(Long::parseLong).toArray();
      List<String> partRoutes = routes.getOrDefault(row.get(0), List.of());
      parts.add(new TableCheckpoint.Part(ids[0], ids[1], ids[2], partRoutes, null));
    }
    return new TableCheckpoint(oid, publications.membership(this), columns, parts, nextXid, null);
  }

  private TableCheckpoint.Attribute attribute(List<String> row) {
    int number = Integer.parseInt(row.get(0));
    UserTypes.Definition definition = row.get(4).equals("true") ? userTypes().of(number) : null;
    return new TableCheckpoint.Attribute(
        number, row.get(1), row.get(2), Long.valueOf(row.get(3)), definition);
  }

  /** Finds a change between two checkpoints that makes the log incomplete. */
  Optional<Problem> gap(TableCheckpoint previous, TableCheckpoint current) {
    if (previous.table() != current.table()) {
      return Optional.of(ChangeLog.gap(read, "another table has taken its name"));
    }
    if (!previous.publication().equals(current.publication())) {
      return Optional.of(
          ChangeLog.gap(
              read,
              "its publication was altered or replaced, or the table was out of it for a time"));
    }
    Map<Long, TableCheckpoint.Part> before = previous.partsByOid();
    return current.parts().stream()
        .flatMap(part -> gapOf(before.get(part.oid()), part).stream())
        .findFirst()
        .map(why -> ChangeLog.gap(read, why));
  }

  private Optional<String> gapOf(
      TableCheckpoint.@Nullable Part previous, TableCheckpoint.Part current) {
    List<String> routes = requireNonNull(current.routes());
    if (previous == null) {
      PartitionRowProbe rows = new PartitionRowProbe(this, current.oid());
      String why =
          isPartitioned()
              ? "the partition %s was attached with rows in it, which are not in the log"
              : "the child table %s has rows from before it was published as a child";
      return rows.joinedWithRows(routes)
          ? Optional.of(Strings.format(why, rows.name()))
          : Optional.empty();
    }
    return previous.routes() != null && Collections.disjoint(previous.routes(), routes)
        ? Optional.of(
            new PartitionRowProbe(this, current.oid()).name()
                + " was out of the publication for a time: it was detached, moved to another"
                + " schema, or dropped from the publication")
        : Optional.empty();
  }
}
