package dev.tidemark.connectors.partition;

import dev.tidemark.connectors.store.ParallelRequests;
import dev.tidemark.io.BatchEncoder;
import dev.tidemark.io.StagedFile;
import dev.tidemark.io.TemporaryFile;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CountingOutputStream;

/**
 * Stages one split of a partitioned sink. Rows are first collected in a temporary file, and then
 * one file is written for each partition.
 */
public final class PartitionedWriter implements StagingWriter {
  /** The most partitions that one split may write. */
  public static final int MAX_PARTITIONS = 10_000;

  private static final int MAX_OPEN_FILES = 16;

  /** An upload holds its file in memory, so no further file is opened past this total. */
  private static final long MAX_OPEN_BYTES = 8 << 20;

  private final PartitionColumns partitioning;
  private final FileStore store;
  private final String folder;
  private final String prefix;
  private final int split;
  private final BatchEncoder.Factory format;
  private final PartitionSpill spill;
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
      spill =
          new PartitionSpill(
              partitioning.schema(),
              store.local(folder).orElseGet(TemporaryFile::folder),
              this::checkFolder);
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }

  @Override
  public void write(Batch batch) {
    try {
      spill.add(batch, partitioning.foldersOf(batch));
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
    rows += batch.rows();
  }

  private void checkFolder(String name) {
    if (spill.partitions().size() == MAX_PARTITIONS) {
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
  }

  @Override
  public StagingReceipt finish() {
    List<PartitionManifest.Part> parts = new ArrayList<>();
    Iterator<String> partitions = spill.partitions().iterator();
    try {
      while (partitions.hasNext()) {
        stageSome(partitions, parts);
      }
      return PartitionManifest.stage(store, folder, prefix, split, parts, rows);
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }

  /** Encodes the next few files in turn, and then waits for their uploads or flushes together. */
  private void stageSome(Iterator<String> partitions, List<PartitionManifest.Part> parts)
      throws IOException {
    List<UnfinishedFile> files = new ArrayList<>();
    try {
      long bytes = 0;
      while (partitions.hasNext() && files.size() < MAX_OPEN_FILES && bytes < MAX_OPEN_BYTES) {
        String name = StagedFile.attempt(prefix + "-" + parts.size(), split) + StagedFile.SUFFIX;
        UnfinishedFile file = store.create(FileStore.child(folder, name));
        files.add(file);
        String partition = partitions.next();
        long size = encode(partition, file);
        parts.add(new PartitionManifest.Part(partition, name, size));
        bytes += size;
      }
      ParallelRequests.forEach(files, UnfinishedFile::finish);
    } finally {
      IOUtils.close(files.toArray(UnfinishedFile[]::new));
    }
  }

  /** Returns the size of the file. */
  private long encode(String partition, UnfinishedFile file) throws IOException {
    CountingOutputStream out = new CountingOutputStream(file.stream());
    BatchEncoder encoder = format.open(out);
    try {
      spill.replay(
          partition,
          batch -> {
            if (batch.rows() > 0) {
              Uncheck.accept(encoder::write, batch);
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    encoder.finish();
    return out.getByteCount();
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
