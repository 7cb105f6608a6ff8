package dev.tidemark.connectors.partition;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.file.UnfinishedFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * Lists the files that one attempt at a partitioned split staged. The manifest is a staged file
 * too, and the split's receipt names it.
 */
public record PartitionManifest(int format, List<Part> parts) {
  private static final int FORMAT = 1;
  private static final String SUFFIX = ".parts" + StagedFile.SUFFIX;
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * One staged file.
   *
   * @param folder where it is published, relative to the sink's folder and ending in a slash
   */
  public record Part(String folder, String location, long bytes) {}

  /** Whether a receipt names a manifest, and not a file of rows. */
  public static boolean isNamedBy(StagingReceipt receipt) {
    return receipt.location().endsWith(SUFFIX);
  }

  static StagingReceipt stage(
      FileStore store, String folder, String prefix, int split, List<Part> parts, long rows)
      throws IOException {
    String name = StagedFile.attempt(prefix, split) + SUFFIX;
    try (UnfinishedFile file = store.create(FileStore.child(folder, name))) {
      file.stream().write(JSON.writeValueAsBytes(new PartitionManifest(FORMAT, parts)));
      return new StagingReceipt(split, name, rows, file.finish());
    }
  }

  public static PartitionManifest read(FileStore store, StoredFile file) throws IOException {
    try (InputStream in = store.open(file, 0)) {
      PartitionManifest manifest = JSON.readValue(in, PartitionManifest.class);
      if (manifest.format() != FORMAT) {
        throw new IOException(
            file.name() + " has format " + manifest.format() + ", which this version cannot read");
      }
      return manifest;
    }
  }
}
