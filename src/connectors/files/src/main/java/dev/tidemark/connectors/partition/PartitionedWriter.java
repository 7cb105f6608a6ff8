package dev.tidemark.connectors.partition;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.io.StagedFile;
import dev.tidemark.io.TemporaryFile;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Stages one split of a partitioned sink. Rows are first collected in a temporary file, and then
 * one file is written for each partition.
 */
public final class PartitionedWriter implements StagingWriter {
  /** The most partitions that one split may write. */
  public static final int MAX_PARTITIONS = 10_000;

  private static final class Partition {
    private long lastChunk = RowSpillFile.NONE;

    /** The partition's first row in the current batch, or -1 if it has no rows there. */
    private int firstRow = -1;

    private int lastRow;
  }

  private final PartitionColumns partitioning;
  private final FileStore store;
  private final String folder;
  private final String prefix;
  private final int split;
  private final BatchEncoder.Factory format;
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final RowSpillFile spill;
  private long rows;

  /** The arguments after the first are those of {@link StagedFile#writer}. */
  public PartitionedWriter(
      PartitionColumns partitioning,
      FileStore store,
      String folder,
      String prefix,
      int split,
      BatchEncoder.Factory format) {
    this.partitioning = partitioning;
    this.store = store;
    this.folder = folder;
    this.prefix = prefix;
    this.split = split;
    this.format = format;
    try {
      spill = new RowSpillFile(store.local(folder).orElseGet(TemporaryFile::folder));
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }

  @Override
  public void write(Batch batch) {
    List<Partition> present = new ArrayList<>();
    int[] next = new int[batch.rows()];
    Partition partition = null;
    for (int row = 0; row < batch.rows(); row++) {
      if (partition == null || !partitioning.inSamePartition(batch, row, row - 1)) {
        partition = partitions.computeIfAbsent(partitioning.folderOf(batch, row), this::open);
      }
      if (partition.firstRow < 0) {
        partition.firstRow = row;
        present.add(partition);
      } else {
        next[partition.lastRow] = row;
      }
      partition.lastRow = row;
    }
    spill.start(batch);
    for (Partition each : present) {
      each.lastChunk = spill.add(each.lastChunk, batch, each.firstRow, next);
      each.firstRow = -1;
    }
    try {
      spill.flush();
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
    rows += batch.rows();
  }

  private Partition open(String name) {
    if (partitions.size() == MAX_PARTITIONS) {
      String what = "'partition_by' makes more than " + MAX_PARTITIONS + " folders from one split";
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          what + ", such as " + Problem.quote(name),
          "partition by a column with fewer values, such as a date in place of a timestamp, or load"
              + " less at once with 'max_window'");
    }
    if (!name.chars().allMatch(c -> c < 0x80)
        && store.local(folder).isPresent()
        && !"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
        && File.separatorChar == '/') {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "the folder " + Problem.quote(name) + " cannot be named in this process's locale",
          "set LC_ALL=C.UTF-8, on the workers too");
    }
    return new Partition();
  }

  @Override
  public StagingReceipt finish() {
    List<PartitionManifest.Part> parts = new ArrayList<>();
    Batch batch = new Batch(partitioning.schema());
    try {
      for (Map.Entry<String, Partition> partition : partitions.entrySet()) {
        try (StagingWriter file =
            StagedFile.writer(store, folder, prefix + "-" + parts.size(), split, format)) {
          spill.replay(partition.getValue().lastChunk, batch, file::write);
          StagingReceipt receipt = file.finish();
          parts.add(
              new PartitionManifest.Part(partition.getKey(), receipt.location(), receipt.bytes()));
        }
      }
      return PartitionManifest.stage(store, folder, prefix, split, parts, rows);
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }

  @Override
  public void close() {
    try {
      spill.close();
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }
}
