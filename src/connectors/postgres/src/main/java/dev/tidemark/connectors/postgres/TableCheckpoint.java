package dev.tidemark.connectors.postgres;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The state of a table at a position in the log. The log does not report changes to this state, so
 * each pass compares it with the catalog. The nullable fields are absent in older stored positions.
 *
 * @param publication see {@link Publications#membership}
 * @param parts the tables that hold its rows: itself, its partitions or its children
 * @param nextXid the id of the next transaction, which tells older rows from newer ones
 * @param wal shows whether a server's log is still the one that was read
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record TableCheckpoint(
    long table,
    String publication,
    List<Attribute> columns,
    List<Part> parts,
    @Nullable Long nextXid,
    @Nullable WalChecksum wal) {

  /**
   * A column, whose number stays when it is renamed.
   *
   * @param xid the transaction that last altered it
   * @param definition see {@link UserTypes}; null for a type that has no enum or composite in it
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Attribute(
      int number,
      String name,
      String type,
      @Nullable Long xid,
      UserTypes.@Nullable Definition definition) {}

  /**
   * A table that stores rows: the captured table itself, a partition or a child table.
   *
   * @param file changes after TRUNCATE, VACUUM FULL, or an ALTER TABLE that rewrites the table
   * @param toast the TOAST table, or 0. Of those three commands, only ALTER TABLE replaces it.
   * @param routes see {@link Publications#routes}
   * @param hadRows whether the part had a row older than {@code nextXid}; null if not checked
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Part(
      long oid,
      long file,
      @Nullable Long toast,
      @Nullable List<String> routes,
      @Nullable Boolean hadRows) {

    Part withRows(@Nullable Boolean found) {
      return new Part(oid, file, toast, routes, found);
    }

    /** The server refuses SET UNLOGGED only for a table that a publication names. */
    boolean canBeUnlogged() {
      return routes == null || routes.stream().noneMatch(route -> route.matches("table \\d+"));
    }
  }

  Optional<Attribute> column(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  Optional<Attribute> column(int number) {
    return columns.stream().filter(column -> column.number() == number).findFirst();
  }

  Map<Long, Part> partsByOid() {
    return parts.stream().collect(Collectors.toMap(Part::oid, part -> part));
  }

  TableCheckpoint withParts(List<Part> others) {
    return new TableCheckpoint(table, publication, columns, others, nextXid, wal);
  }

  TableCheckpoint withColumns(List<Attribute> others) {
    return new TableCheckpoint(table, publication, others, parts, nextXid, wal);
  }

  TableCheckpoint withWal(WalChecksum checksum) {
    return new TableCheckpoint(table, publication, columns, parts, nextXid, checksum);
  }
}
