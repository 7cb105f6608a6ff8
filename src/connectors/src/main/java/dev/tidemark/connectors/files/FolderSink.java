package dev.tidemark.connectors.files;

import dev.tidemark.connectors.parquet.ParquetFormat;
import dev.tidemark.connectors.partition.PartitionColumns;
import dev.tidemark.connectors.partition.PartitionedWriter;
import dev.tidemark.connectors.staging.BatchEncoder;
import dev.tidemark.connectors.staging.StagedFile;
import dev.tidemark.connectors.store.FileStore;
import dev.tidemark.connectors.text.TextEncoder;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.SinkLedger;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Identifiers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A sink that is a folder, on a disk or in a bucket. */
final class FolderSink implements Sink {
  private interface Work<T> {
    T run() throws IOException;
  }

  private final WriteSpec write;
  private final FileStore store;
  private final String folder;
  private final String format;
  private final String compression;
  private final SinkFiles files;
  private final FolderLedger commits;

  FolderSink(WriteSpec write) {
    this.write = write;
    Options options = write.options();
    store = FilesConnector.store(write.connection());
    folder = folderOf(write);
    format = options.get(FilesConnector.WRITE_FORMAT);
    compression =
        options
            .find(FilesConnector.COMPRESSION)
            .orElse(format.equals("parquet") ? "snappy" : "none");
    files =
        new SinkFiles(
            store, folder, write, format, !format.equals("parquet") && compression.equals("gzip"));
    commits =
        store.local(folder).isPresent()
            ? new LocalFolderLedger(files)
            : new BucketLedger(store, files);
  }

  static String folderOf(WriteSpec write) {
    Options options = write.options();
    return FilesConnector.store(write.connection())
        .resolve(
            options.find(FilesConnector.WRITE_PATH).orElse(write.entity()),
            options.placeOf(FilesConnector.WRITE_PATH));
  }

  @Override
  public SinkLedger ledger() {
    SinkLedger found = commits.read();
    return found.leftRows() && !inFolder(files::hasAny) ? found.forgotten() : found;
  }

  @Override
  public void checkAccess() {
    Path nearest = store.local(folder).orElse(null);
    while (nearest != null && !Files.exists(nearest)) {
      nearest = nearest.getParent();
    }
    if (nearest != null && !(Files.isDirectory(nearest) && Files.isWritable(nearest))) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "cannot write "
              + write.key()
              + ": "
              + nearest
              + " is not a folder that this user may write in",
          write.place(),
          "correct its permissions, or 'root' or 'path'");
    }
  }

  @Override
  public List<Problem> check(SinkLoad load) {
    if (store
        .local(folder)
        .filter(path -> Files.exists(path) && !Files.isDirectory(path))
        .isPresent()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          folder + " is a file, and " + write.key() + " needs a folder there",
          write.place(),
          "set 'path' to a folder");
    }
    if (!format.equals("json")) {
      // Parquet can store both, but DuckDB, Spark and Hive then take one for the other.
      load.staged().requireDistinctNames("a reader of " + format + " files", Identifiers::fold);
    }
    partitioning(load);
    return List.of();
  }

  private Optional<PartitionColumns> partitioning(SinkLoad load) {
    return write
        .options()
        .find(FilesConnector.PARTITION_BY)
        .map(
            names ->
                new PartitionColumns(
                    load.staged(),
                    names,
                    write.key().toString(),
                    write.options().placeOf(FilesConnector.PARTITION_BY)));
  }

  @Override
  public void prepare(SinkLoad load) {
    store.local(folder).ifPresent(StagedFile::createFolder);
  }

  @Override
  public StagingWriter stage(SinkLoad load, int split) {
    BatchEncoder.Factory encoder =
        format.equals("parquet")
            ? ParquetFormat.of(load.staged(), compression)
            : out ->
                new TextEncoder(
                    load.staged(), format, write.options(), compression.equals("gzip"), out);
    String prefix = files.stagingPrefix(load);
    return partitioning(load)
        .<StagingWriter>map(by -> new PartitionedWriter(by, store, folder, prefix, split, encoder))
        .orElseGet(() -> StagedFile.writer(store, folder, prefix, split, encoder));
  }

  @Override
  public RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position) {
    return inFolder(() -> commits.publish(load, receipts, position));
  }

  @Override
  public Optional<RowCounts> abandon(SinkLoad load) {
    return inFolder(() -> commits.abandon(load));
  }

  @Override
  public void sweep() {
    try {
      files.sweep();
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }

  private <T> T inFolder(Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw StagedFile.failed(folder, e);
    }
  }

  @Override
  public void close() {
    // Each method closes what it opens.
  }
}
