package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Optional;

/**
 * Lets the splits of a read see a table at one instant, through an exported snapshot.
 *
 * <p>The connection that exports the snapshot does not lock the table. If it did, a waiting {@code
 * VACUUM FULL} would block the next split for ever. So a table can be rewritten between two splits.
 * Its rows then have other positions, and after some rewrites the snapshot sees no rows at all.
 * Each split therefore locks the table, and checks that it still has the files that the snapshot
 * knows.
 */
record SharedSnapshot(ReadSpec read, JdbcSession session, String relation) {
  private static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ";

  /** Lists the table with its partitions and the tables that inherit from it. */
  private static final String TREE =
      "WITH RECURSIVE tree(id) AS (SELECT {oid}::oid UNION SELECT inhrelid FROM pg_inherits JOIN"
          + " tree ON inhparent = id)";

  /** A query of the catalog reads in the snapshot, but the functions answer for the present. */
  private static final String CHANGED_TABLES =
      TREE
          + """
          , present(id) AS (SELECT relid::oid FROM pg_partition_tree({oid}))
          SELECT 1 FROM tree LEFT JOIN pg_class c ON c.oid = id
          WHERE c.oid IS NULL
            OR (relfilenode <> 0 AND relfilenode IS DISTINCT FROM pg_relation_filenode(id))
            OR (relispartition AND id NOT IN (SELECT id FROM present))
          UNION ALL
          SELECT 1 FROM present JOIN pg_class c ON c.oid = id WHERE id NOT IN (SELECT id FROM tree)\
          """;

  /** Versions before 14 read the whole table for each range of pages. */
  private static final String STORAGE =
      TREE
          + """
           SELECT bool_and(relkind IN ('r', 'm', 'p'))::int,
            (bool_and(relkind = 'p' OR relam = (SELECT oid FROM pg_am WHERE amname = 'heap'))
              AND has_table_privilege({oid}, 'SELECT')
              AND current_setting('server_version_num')::int >= 140000)::int,
            max(pg_relation_size(id)) / current_setting('block_size')::int
          FROM tree JOIN pg_class c ON c.oid = id\
          """;

  /**
   * How a relation is stored.
   *
   * @param isTable false for a view or a foreign table, whose rewrites cannot be seen
   * @param hasPageRanges whether this user can read a range of pages by {@code ctid}
   * @param pages of the largest partition
   */
  record Storage(boolean isTable, boolean hasPageRanges, long pages) {}

  private String sql(String template) {
    return SqlTemplate.PLAIN.with("oid", PostgresTypes.regclass(relation)).of(template);
  }

  Storage storage() {
    List<String> row = session.rows(sql(STORAGE)).get(0);
    boolean isTable = row.get(0).equals("1");
    return new Storage(
        isTable, isTable && row.get(1).equals("1"), isTable ? Long.parseLong(row.get(2)) : 0);
  }

  /** Begins a transaction that stays open until the session is closed. */
  Optional<String> export() {
    try {
      session.execute(BEGIN);
      session.rows(
          "SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN"
              + " ('idle_in_transaction_session_timeout', 'transaction_timeout')");
      return Optional.of(session.value("SELECT pg_export_snapshot()"));
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.READ_FAILED) {
        throw e;
      }
      // Some servers speak PostgreSQL's protocol and lack the function, or forbid it.
      session.drop();
      return Optional.empty();
    }
  }

  /** Begins the transaction in which the session's next COPY reads. */
  void join(String snapshot) {
    session.execute(BEGIN + "; SET LOCAL max_parallel_workers_per_gather = 0");
    try {
      session.execute("SET TRANSACTION SNAPSHOT " + Identifiers.literal(snapshot));
    } catch (TidemarkException e) {
      throw e.problem().code() != ErrorCode.READ_FAILED
          ? e
          : lost(
                  "the server no longer has the snapshot that the splits of "
                      + read.key()
                      + " share",
                  "check that every connection reaches the same server, and that nothing ends"
                      + " sessions that are idle in a transaction")
              .because(e);
    }
    // Unlike LOCK TABLE, this works on a materialized view, and with a grant on some columns only.
    session.rows("SELECT 1 FROM " + relation + " LIMIT 0");
    if (session.hasRows(sql(CHANGED_TABLES))) {
      throw lost(
          read.key() + " was rewritten between two of its splits, as by VACUUM FULL or TRUNCATE",
          "run again when nothing rewrites the table");
    }
    session.commitAfterNextCall();
  }

  private TidemarkException lost(String what, String fix) {
    session.drop();
    return new TidemarkException(ErrorCode.SNAPSHOT_LOST, what, read.place(), fix);
  }
}
