package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.io.BatchFile;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.type.Schema;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads pieces of spool files. Each file is read to its end, so that its checksum is checked. */
final class SpoolFileReader implements BatchReader {
  private final ScratchFolder spool;
  private final Iterator<ChangeLogSlice.Piece> pieces;
  private final Batch selected;
  private List<ChangeLogSlice.Rows> wanted = List.of();
  private @Nullable BatchReader file;
  private long rowsRead;

  SpoolFileReader(ScratchFolder spool, Schema columns, List<ChangeLogSlice.Piece> pieces) {
    this.spool = spool;
    this.pieces = pieces.iterator();
    selected = new Batch(columns);
  }

  @Override
  public @Nullable Batch next() {
    while (file != null || pieces.hasNext()) {
      if (file == null) {
        ChangeLogSlice.Piece piece = pieces.next();
        file = BatchFile.read(spool.open(piece.file()), piece.file().location(), selected.schema());
        wanted = piece.rows();
        rowsRead = 0;
      }
      Batch batch = file.next();
      if (batch == null) {
        close();
        continue;
      }
      Batch kept = wantedOf(batch);
      rowsRead += batch.rows();
      if (kept.rows() > 0) {
        return kept;
      }
    }
    return null;
  }

  private Batch wantedOf(Batch batch) {
    selected.clear();
    for (ChangeLogSlice.Rows rows : wanted) {
      long from = Math.max(0, rows.from() - rowsRead);
      long to = Math.min(batch.rows(), rows.to() - rowsRead);
      if (to - from == batch.rows()) {
        return batch;
      }
      for (long row = from; row < to; row++) {
        selected.addRow(batch, (int) row);
      }
    }
    return selected;
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
