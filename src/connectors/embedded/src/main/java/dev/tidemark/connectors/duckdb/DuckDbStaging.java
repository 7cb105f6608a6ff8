package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.embedded.StagingFiles;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StagingArea;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.io.ChunkMeter;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Stages the rows for a DuckDB table. Rows of ordinary size go through a temporary table.
 *
 * <p>DuckDB stores and scans 2,048 rows at a time, however wide they are, but starts a new row
 * group after each checkpoint. So wide rows are written to a stored table a few at a time, before
 * the publishing transaction. That table is then renamed to become a new target, or to replace a
 * target that has no constraints.
 */
final class DuckDbStaging implements StagingArea {
  /** An empty table that marks a database file as having received wide rows. */
  private static final String MARKER = "tidemark_wide_rows";

  /**
   * A writing connection runs this first. It stops checkpoints from merging small row groups, which
   * would need memory for 2,048 wide rows.
   */
  static final String KEEP_ROW_GROUPS =
      "SET VARIABLE tidemark_is_wide = EXISTS (FROM duckdb_tables() WHERE table_name = '"
          + MARKER
          + "'); SET max_vacuum_tasks = if(getvariable('tidemark_is_wide'), 0, 100)";

  /** A merge holds a chunk of the target, one of the stage, and what it joins and updates. */
  private static final int MERGE_COPIES = 3;

  private final JdbcSession session;
  private final DuckDbTargetTable table;
  private final StagingFiles files;
  private final String name;

  /** The commit whose rows are in the stored table, if any. */
  private @Nullable String storedCommit;

  DuckDbStaging(WriteSpec write, JdbcSession session, DuckDbTargetTable table) {
    this.session = session;
    this.table = table;
    files = new StagingFiles(write, session, table, table::load);
    name = StagingArea.prefix(write.project(), table) + "wide";
  }

  @Override
  public void prepare(SinkLoad load) {
    files.prepare(load);
  }

  @Override
  public StagingWriter writer(SinkLoad load, int split) {
    return files.writer(load, split);
  }

  @Override
  public void preload(SinkLoad load, List<StagingReceipt> receipts) {
    storedCommit = null;
    long widest = files.widestChunk(load, receipts);
    boolean isWide = widest > ChunkMeter.WIDE_CHUNK_BYTES;
    if (!isWide
        && !session.first("SELECT getvariable('tidemark_is_wide')").equals(Optional.of("true"))) {
      return;
    }
    try {
      DuckDbSession duck = DuckDbSession.over(session.connection());
      long held = WideRowLocator.of(duck, table.name(), column -> true).widestChunk();
      duck.keepChunksSmall();
      duck.limitMemory(
          DuckDbSession.memoryFor(
              load.merge() == null ? Math.max(widest, held) : MERGE_COPIES * (widest + held)));
    } catch (SQLException e) {
      throw session.explain(e);
    }
    if (isWide) {
      store(load, receipts);
    }
  }

  private void store(SinkLoad load, List<StagingReceipt> receipts) {
    session.execute("CREATE TABLE IF NOT EXISTS " + MARKER + " (unused BOOLEAN)");
    session.execute(KEEP_ROW_GROUPS);
    // Make each commit a checkpoint that skips the log. The log would copy every chunk twice.
    session.execute("SET checkpoint_threshold = '1B'; SET auto_checkpoint_skip_wal_threshold = 0");
    table.createSchema();
    session.execute("DROP TABLE IF EXISTS " + table.sibling(name));
    files.fill("CREATE TABLE ", table.sibling(name), load, receipts);
    storedCommit = load.commit();
  }

  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    return load.commit().equals(storedCommit) ? table.sibling(name) : files.open(load, receipts);
  }

  @Override
  public boolean renameToTarget(SinkLoad load) {
    boolean hasUniqueKeys =
        load.copiedConstraints().indexes().stream().anyMatch(TableConstraints.Index::unique);
    if (!load.commit().equals(storedCommit) || hasUniqueKeys || !hasDistinctKeys(load)) {
      return false;
    }
    String alter = "ALTER TABLE " + table.sibling(name);
    session.execute(alter + " DROP COLUMN " + TAG);
    session.execute(alter + " DROP COLUMN IF EXISTS " + SinkLoad.ORDER_COLUMN);
    session.execute(alter + " RENAME TO " + Identifiers.quote(table.simpleName()));
    for (String required : load.copiedConstraints().required()) {
      session.execute(
          "ALTER TABLE "
              + table.name()
              + " ALTER "
              + Identifiers.quote(required)
              + " SET NOT NULL");
    }
    if (load.primaryKey().size() > 0) {
      String keys = Identifiers.quoteAll(load.primaryKey().names());
      session.execute("ALTER TABLE " + table.name() + " ADD PRIMARY KEY (" + keys + ")");
    }
    return true;
  }

  @Override
  public OptionalLong replace(SinkLoad load) {
    if (!load.commit().equals(storedCommit)
        || !load.copiedConstraints().indexes().isEmpty()
        || !table.isPlain(load.published())) {
      return OptionalLong.empty();
    }
    long before = session.number("SELECT count(*) FROM " + table.name());
    session.execute("DROP TABLE " + table.name());
    renameToTarget(load);
    return OptionalLong.of(before);
  }

  /** Numbers that are stored as text can be the same key in different spellings. */
  private boolean hasDistinctKeys(SinkLoad load) {
    if (load.merge() == null) {
      return true;
    }
    List<String> keys = load.key().names();
    String orNull = Strings.join("", keys, key -> " OR " + Identifiers.quote(key) + " IS NULL");
    String query = "SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1%s LIMIT 1";
    return load.key().columns().stream().noneMatch(key -> key.kind() == TypeKind.NUMERIC)
        && !session.hasRows(
            Strings.format(query, table.sibling(name), Identifiers.quoteAll(keys), orNull));
  }

  /** All commits use the same table name, so this also drops the stage of a killed run. */
  @Override
  public void discard(SinkLoad load) {
    session.execute("DROP TABLE IF EXISTS " + table.sibling(name));
    files.discard(load);
  }

  @Override
  public void sweep() {
    files.sweep();
  }
}
