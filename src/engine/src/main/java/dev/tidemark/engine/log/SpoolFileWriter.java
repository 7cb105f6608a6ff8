package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.io.BatchFile;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one entity's changes to spool files. Row numbers continue from file to file. */
final class SpoolFileWriter implements AutoCloseable {
  /** Each file can be read as a split of its own. */
  private static final long FILE_ROWS = 250_000;

  private static final long FILE_BYTES = 128 << 20;

  /** Batches are small, because every entity of a connection has one in memory at the same time. */
  private static final int BATCH_ROWS = 4096;

  private static final int BATCH_BYTES = 1 << 20;

  private final ScratchFolder folder;
  private final String prefix;
  private final Batch batch;
  private final Vector kinds;
  private final Vector times;
  private final Vector kept;
  private final Vector events;
  private final List<StagingReceipt> files = new ArrayList<>();
  private @Nullable StagingWriter writer;
  private long openRows;
  private long openBytes;
  private long rows;

  SpoolFileWriter(ScratchFolder folder, String prefix, Schema columns) {
    this.folder = folder;
    this.prefix = prefix;
    batch = new Batch(ChangeEvent.withSpoolColumns(columns));
    kinds = batch.vector(columns.size());
    times = batch.vector(columns.size() + 1);
    kept = batch.vector(columns.size() + 2);
    events = batch.vector(columns.size() + 3);
  }

  Batch batch() {
    return batch;
  }

  /** How many rows are complete. */
  long rows() {
    return rows;
  }

  void endRow(
      ChangeKind change, long micros, List<Integer> unchanged, @Nullable ChangeEvent event) {
    kinds.addLong(change.code());
    times.addLong(micros);
    String positions = ChangeKind.encodeKept(unchanged);
    if (positions == null) {
      kept.addNull();
    } else {
      kept.addString(positions);
    }
    if (event == null) {
      events.addNull();
    } else {
      events.addString(event.encode());
    }
    rows++;
    if (kinds.size() >= BATCH_ROWS || batch.bytes() >= BATCH_BYTES) {
      flush();
    }
  }

  /** Removes the values of a row for which {@link #endRow} was not called. */
  void dropIncompleteRow() {
    for (int i = 0; i < batch.schema().size(); i++) {
      batch.vector(i).truncate(kinds.size());
    }
  }

  private void flush() {
    if (batch.rows() == 0) {
      return;
    }
    if (writer == null) {
      writer = folder.writer(prefix, files.size(), BatchFile::encoder);
    }
    writer.write(batch);
    openRows += batch.rows();
    openBytes += batch.bytes();
    batch.clear();
    if (openRows >= FILE_ROWS || openBytes >= FILE_BYTES) {
      endFile();
    }
  }

  private void endFile() {
    if (writer != null) {
      files.add(writer.finish());
      close();
    }
  }

  /** Writes the remaining rows, and completes the last file. */
  void finish() {
    dropIncompleteRow();
    flush();
    endFile();
  }

  /** Finds the files that hold some ranges of rows. Call {@link #finish} first. */
  List<ChangeLogSlice.Piece> piecesOf(List<ChangeLogSlice.Rows> wanted) {
    List<ChangeLogSlice.Piece> pieces = new ArrayList<>();
    long next = 0;
    for (StagingReceipt file : files) {
      long first = next;
      next += file.rows();
      List<ChangeLogSlice.Rows> within = new ArrayList<>();
      for (ChangeLogSlice.Rows range : wanted) {
        long from = Math.max(0, range.from() - first);
        long to = Math.min(file.rows(), range.to() - first);
        if (from < to) {
          within.add(new ChangeLogSlice.Rows(from, to));
        }
      }
      if (!within.isEmpty()) {
        pieces.add(new ChangeLogSlice.Piece(file, within));
      }
    }
    return pieces;
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
    }
    writer = null;
    openRows = 0;
    openBytes = 0;
  }
}
