package dev.tidemark.connectors.text;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One CSV or JSON file of a source, with the options for reading it.
 *
 * @param format csv, tsv or json
 * @param constants values from partition folders, for the records that lack these columns
 */
public record TextFile(
    FileStore store,
    StoredFile stored,
    String format,
    ReadSpec read,
    Map<String, @Nullable String> constants) {
  private static final int MAX_BUFFER_BYTES = 1 << 16;
  private static final Pattern OWN_NAME =
      Pattern.compile("-" + SinkLoad.COMMIT_PATTERN + "-\\d+[^/]*$");

  /** Returns the file's name as messages show it. */
  String name() {
    return store.nameOf(stored.path());
  }

  Options options() {
    return read.options();
  }

  boolean isJson() {
    return format.equals("json");
  }

  boolean isGzip() {
    return stored.path().regionMatches(true, stored.path().length() - 3, ".gz", 0, 3);
  }

  /** Returns whether Tidemark wrote the file. Such a file has no titles, totals or footers. */
  boolean isFromTidemark() {
    return OWN_NAME.matcher(stored.name()).find();
  }

  /** Small files get small buffers, as there may be many. One byte can become three in UTF-8. */
  int bufferBytes() {
    return isGzip() ? MAX_BUFFER_BYTES : (int) Math.min(MAX_BUFFER_BYTES, 64 + 3 * stored.size());
  }

  /** Opens the file and decompresses it. A gzip file can be read only from its start. */
  InputStream open(long offset) throws IOException {
    InputStream raw = store.open(stored, offset);
    try {
      return isGzip() ? new GZIPInputStream(raw, 1 << 13) : raw;
    } catch (IOException | RuntimeException e) {
      raw.close();
      throw e;
    }
  }

  TidemarkException unreadable(IOException e) {
    return unreadable(name(), Problem.reason(e), "check that it is whole and readable").because(e);
  }

  /** Returns the error for a source file of any format that cannot be read. */
  public static TidemarkException unreadable(String name, String reason, String fix) {
    return new TidemarkException(
        ErrorCode.READ_FAILED,
        "cannot read the file: " + reason,
        FileLine.of(name),
        fix + ", or move it out of the path");
  }
}
