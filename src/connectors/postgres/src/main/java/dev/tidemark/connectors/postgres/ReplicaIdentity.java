package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks a table's replica identity: the columns by which the log identifies an updated or deleted
 * row. The server rejects updates and deletes on a published table that has no identity, or whose
 * identity includes an unpublished column.
 */
final class ReplicaIdentity {
  /** For each part: whether its identity is FULL, has an index, and includes the key. */
  private static final String PARTS =
      """
      SELECT c.oid::regclass, (relreplident = 'f')::text, (indexrelid IS NOT NULL)::text,
        (ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid
          AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])) @> $key)::text
      FROM pg_class c LEFT JOIN pg_index ON indexrelid = pg_get_replica_identity_index(c.oid)
      WHERE relkind = 'r' AND c.oid IN ($family) ORDER BY c.oid\
      """;

  /**
   * For each generated column: whether it is in an identity, and whether the table itself has it.
   */
  private static final String GENERATED =
      """
      SELECT attname, attgenerated,
        bool_or(relkind = 'r' AND coalesce(attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]), true))::text,
        (attname IN (SELECT attname FROM pg_attribute WHERE attrelid = $table))::text
      FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        LEFT JOIN pg_index ON relkind = 'r' AND indrelid = c.oid AND indexrelid = pg_get_replica_identity_index(c.oid)
      WHERE attgenerated <> '' AND NOT attisdropped AND c.oid IN ($family) GROUP BY 1, 2 ORDER BY 1\
      """;

  private final CapturedTable table;
  private final List<String> statements = new ArrayList<>();
  private final List<Prerequisite> obstacles = new ArrayList<>();
  private boolean isWholeRow;
  private @Nullable String storedColumn;

  /**
   * @param canPublishGenerated whether the server can publish stored generated columns (version 18
   *     and later). Only such a server rejects an identity with an unpublished generated column.
   */
  ReplicaIdentity(CapturedTable table, boolean canPublishGenerated) {
    this.table = table;
    List<String> key = table.key();
    String keyArray =
        key.stream().map(Identifiers::literal).collect(joining(", ", "ARRAY[", "]::text[]"));
    for (List<String> part : query(PARTS, keyArray)) {
      String full = "ALTER TABLE " + part.get(0) + " REPLICA IDENTITY FULL";
      if (part.get(2).equals("false")) {
        isWholeRow = true;
        if (part.get(1).equals("false")) {
          statements.add(full);
        }
      } else if (part.get(3).equals("false")) {
        // Other readers may rely on the current identity, so setup does not replace it.
        String what =
            "the replica identity of " + part.get(0) + " lacks the key of " + table.name();
        obstacles.add(Prerequisite.manual(what, "run " + full));
      }
    }
    for (List<String> column : query(GENERATED, keyArray)) {
      String name = column.get(0);
      boolean isRead =
          column.get(3).equals("true")
              && (key.contains(name) || ChangeLogSupport.readsColumn(table.read(), name));
      boolean blocksWrites = canPublishGenerated && column.get(2).equals("true");
      if (canPublishGenerated && column.get(1).equals("s")) {
        storedColumn = isRead || blocksWrites ? name : storedColumn;
      } else if (isRead || blocksWrites) {
        obstacles.add(unpublishable(name, blocksWrites, key.contains(name)));
      }
    }
  }

  private List<List<String>> query(String query, String key) {
    return table.session().rows(table.fill(query).replace("$key", key));
  }

  private Prerequisite unpublishable(String name, boolean blocksWrites, boolean isKey) {
    String what =
        Strings.format(
            "the generated column %s of %s is not in the log", Problem.quote(name), table.name());
    if (blocksWrites) {
      return Prerequisite.manual(
          what
              + ", and the server refuses to update a published table that has such a column and is"
              + " identified by its whole row",
          "give the table a primary key that is not deferrable and the default replica identity,"
              + " and list the other columns under 'columns'; or read it with a cursor");
    }
    return Prerequisite.manual(
        what,
        isKey
            ? "since it is part of the key, read the table with a cursor"
            : "list the others under 'columns', and compute it in the pipeline's SQL");
  }

  /** Returns the statements that give an identity to each part that lacks one. */
  List<String> statements() {
    return statements;
  }

  /** Returns the problems that setup cannot fix by itself. */
  List<Prerequisite> obstacles() {
    return obstacles;
  }

  /** Whether some part is identified by all its columns, or will be after {@link #statements}. */
  boolean isWholeRow() {
    return isWholeRow;
  }

  /** A stored generated column that the publication must carry, if there is one. */
  Optional<String> storedColumn() {
    return Optional.ofNullable(storedColumn);
  }

  /** A new partition is published at once, and inherits a primary key but no other identity. */
  static List<Problem> warnings(CapturedTable table) {
    String keyed =
        "SELECT 1 FROM pg_index WHERE indisprimary AND indimmediate AND indrelid = " + table.oid();
    if (!table.isPartitioned() || table.session().hasRows(keyed)) {
      return List.of();
    }
    return List.of(
        new Problem(
            ErrorCode.SOURCE_AT_RISK,
            table.name()
                + " is partitioned and has no primary key that can be its replica identity, so"
                + " while it is published, a new partition will refuse updates and deletes",
            table.read().place(),
            "give the table a primary key that is not deferrable; or, in the transaction that adds"
                + " a partition, run ALTER TABLE new_partition REPLICA IDENTITY FULL"));
  }
}
