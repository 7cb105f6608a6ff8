package dev.tidemark.connectors.embedded;

import dev.tidemark.connectors.jdbc.AttemptTags;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StagingArea;
import dev.tidemark.connectors.jdbc.TargetTable;
import dev.tidemark.io.BatchFile;
import dev.tidemark.io.ChunkMeter;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Stages rows for an embedded database, which allows only one writer at a time. Each split writes a
 * file, and the publishing connection loads those files into a temporary table.
 */
public final class StagingFiles implements StagingArea {

  /** Inserts batches into a table. */
  public interface Loader {
    void insert(String table, Batch batch);
  }

  private final Path folder;
  private final String temporary;
  private final JdbcSession session;
  private final TargetTable table;
  private final Loader loader;

  public StagingFiles(WriteSpec write, JdbcSession session, TargetTable table, Loader loader) {
    folder =
        write
            .connection()
            .resolve(".tidemark/staging/" + Identifiers.digest(write.key().toString()));
    temporary = "temp.tidemark_stage_" + Identifiers.digest(write.key().toString());
    this.session = session;
    this.table = table;
    this.loader = loader;
  }

  @Override
  public void prepare(SinkLoad load) {
    StagedFile.createFolder(folder);
  }

  @Override
  public StagingWriter writer(SinkLoad load, int split) {
    return StagedFile.writer(folder, load.commit(), split, BatchFile::encoder);
  }

  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    session.execute("DROP TABLE IF EXISTS " + temporary);
    fill("CREATE TEMP TABLE ", temporary, load, receipts);
    return temporary;
  }

  /**
   * Creates a table with the statement that starts with {@code create}, and loads the files into
   * it.
   */
  public void fill(String create, String name, SinkLoad load, List<StagingReceipt> receipts) {
    Schema tagged = load.staged().plus(TAG_COLUMN);
    session.execute(
        create + name + " (" + String.join(", ", table.definitions(tagged, Schema.of())) + ")");
    for (StagingReceipt receipt : receipts) {
      StagedFile.require(folder, receipt);
      AttemptTags tags = new AttemptTags(tagged, receipt.split(), 0);
      try (BatchReader batches =
          BatchFile.read(folder.resolve(receipt.location()), load.staged())) {
        batches.forEach(batch -> loader.insert(name, tags.add(batch)));
      }
    }
    long found = session.number("SELECT count(*) FROM " + name);
    if (found != StagingReceipt.totalRows(receipts)) {
      throw StagedFile.rowsLost("found " + found + " of " + StagingReceipt.totalRows(receipts));
    }
  }

  /**
   * Returns the size of the widest staged chunk, as {@link ChunkMeter} defines it. Returns 0 if a
   * file is missing or damaged. That is normal for a published load, and otherwise {@link #open}
   * reports it.
   */
  public long widestChunk(SinkLoad load, List<StagingReceipt> receipts) {
    ChunkMeter meter = new ChunkMeter();
    try {
      for (StagingReceipt receipt : receipts) {
        BatchFile.measure(folder.resolve(receipt.location()), load.staged().size(), meter);
      }
    } catch (IOException unreadable) {
      return 0;
    }
    return meter.widest();
  }

  @Override
  public void discard(SinkLoad load) {
    StagedFile.deleteAll(folder, name -> name.startsWith("." + load.commit() + "-"));
  }

  @Override
  public void sweep() {
    StagedFile.deleteAll(folder, name -> true);
  }
}
