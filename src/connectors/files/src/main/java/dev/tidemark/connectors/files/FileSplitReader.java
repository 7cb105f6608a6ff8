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
  private final FileSplit part;
  private final BiFunction<SourceFile, String, BatchReader> opener;
  private final Iterator<FileSplit.Item> remaining;
  private final boolean watches;
  private final Map<List<Object>, CountedWarning> remarks = new LinkedHashMap<>();
  private final List<String> left = new ArrayList<>();
  private @Nullable SourceFile reading;
  private String spelling = "";
  private @Nullable BatchReader current;
  private boolean delivered;

  /** {@code opener} receives a file and its dialect. */
  FileSplitReader(
      FileListing listing, FileSplit part, BiFunction<SourceFile, String, BatchReader> opener) {
    this.listing = listing;
    this.part = part;
    this.opener = opener;
    remaining = part.files().iterator();
    watches = part.leaves() || !part.piece().equals(TextFileRange.WHOLE);
  }

  @Override
  public @Nullable Batch next() {
    while (reading != null || remaining.hasNext()) {
      if (reading == null) {
        FileSplit.Item item = remaining.next();
        reading = item.file();
        spelling = part.spellings().get(item.spelling());
        delivered = false;
      }
      Batch batch = nextOf(reading);
      if (batch != null) {
        delivered = true;
        return batch;
      }
      close();
      reading = null;
    }
    return null;
  }

  private @Nullable Batch nextOf(SourceFile file) {
    // A store with versions returns the listed version or fails, so it needs no extra check.
    boolean asks = watches && file.version().isEmpty();
    try {
      if (current == null && (!asks || listing.isCurrent(file))) {
        current = opener.apply(file, spelling);
      }
      if (current != null) {
        Batch batch = current.next();
        if (batch != null) {
          return batch;
        }
        if (!asks || listing.isCurrent(file)) {
          // Warnings are summed as they come, so that many files need no more memory than one.
          current.warnings().forEach(warning -> warning.addTo(remarks));
          return null;
        }
      }
    } catch (TidemarkException e) {
      // A file that is still being written may end with half a row, which is not an error.
      if (!watches || e.problem().code() == ErrorCode.UNAVAILABLE || listing.isCurrent(file)) {
        throw e;
      }
    }
    leave(file);
    return null;
  }

  private void leave(SourceFile file) {
    if (!part.leaves()) {
      throw new TidemarkException(
          ErrorCode.READ_FAILED,
          "the file changed while its pieces were read",
          FileLine.of(listing.store().nameOf(listing.stored(file).path())),
          "run again once it is whole");
    }
    if (delivered) {
      throw new SourceFolder.FileChanged(file.name());
    }
    left.add(file.name());
  }

  @Override
  public @Nullable String file() {
    return reading == null ? null : reading.name();
  }

  @Override
  public List<CountedWarning> warnings() {
    return List.copyOf(remarks.values());
  }

  @Override
  public List<String> changedFiles() {
    return left;
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
