package dev.tidemark.connectors.files;

import dev.tidemark.connectors.text.TextFileRange;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files of one split in order. If files are tracked by modified time, or if a file is cut
 * into pieces, each file must be unchanged both before and after it is read.
 */
final class FileSplitReader implements BatchReader {
  private final FileListing listing;
  private final FileSplit split;
  private final BiFunction<SourceFile, String, BatchReader> opener;
  private final Iterator<FileSplit.Item> remaining;
  private final boolean detectsChanges;
  private final Map<List<Object>, CountedWarning> warnings = new LinkedHashMap<>();
  private final List<String> changedFiles = new ArrayList<>();
  private @Nullable SourceFile currentFile;
  private String dialect = "";
  private @Nullable BatchReader current;
  private boolean delivered;

  /** {@code opener} receives a file and its dialect. */
  FileSplitReader(
      FileListing listing, FileSplit split, BiFunction<SourceFile, String, BatchReader> opener) {
    this.listing = listing;
    this.split = split;
    this.opener = opener;
    remaining = split.files().iterator();
    detectsChanges = split.leaves() || !split.piece().equals(TextFileRange.WHOLE);
  }

  @Override
  public @Nullable Batch next() {
    while (currentFile != null || remaining.hasNext()) {
      if (currentFile == null) {
        FileSplit.Item item = remaining.next();
        currentFile = item.file();
        dialect = split.spellings().get(item.spelling());
        delivered = false;
      }
      Batch batch = nextOf(currentFile);
      if (batch != null) {
        delivered = true;
        return batch;
      }
      close();
      currentFile = null;
    }
    return null;
  }

  private @Nullable Batch nextOf(SourceFile file) {
    // A store with versions returns the listed version or fails, so it needs no extra check.
    boolean mustCheck = detectsChanges && file.version().isEmpty();
    try {
      if (current == null && (!mustCheck || listing.isCurrent(file))) {
        current = opener.apply(file, dialect);
      }
      if (current != null) {
        Batch batch = current.next();
        if (batch != null) {
          return batch;
        }
        if (!mustCheck || listing.isCurrent(file)) {
          // Warnings are summed as they come, so that many files need no more memory than one.
          current.warnings().forEach(warning -> warning.addTo(warnings));
          return null;
        }
      }
    } catch (TidemarkException e) {
      // A file that is still being written may end with half a row, which is not an error.
      if (!detectsChanges
          || e.problem().code() == ErrorCode.UNAVAILABLE
          || listing.isCurrent(file)) {
        throw e;
      }
    }
    skipChanged(file);
    return null;
  }

  private void skipChanged(SourceFile file) {
    if (!split.leaves()) {
      throw new TidemarkException(
          ErrorCode.READ_FAILED,
          "the file changed while its pieces were read",
          FileLine.of(listing.store().nameOf(listing.stored(file).path())),
          "run again once it is whole");
    }
    if (delivered) {
      throw new SourceFolder.FileChanged(file.name());
    }
    changedFiles.add(file.name());
  }

  @Override
  public @Nullable String file() {
    return currentFile == null ? null : currentFile.name();
  }

  @Override
  public List<CountedWarning> warnings() {
    return List.copyOf(warnings.values());
  }

  @Override
  public List<String> changedFiles() {
    return changedFiles;
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
