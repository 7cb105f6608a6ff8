package dev.tidemark.examples.textfolder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Files of rows. The first line has the column names, and each later line has one row. Values are
 * URL-encoded and separated by tabs, and NULL is a question mark.
 */
final class RowFiles {
  static final String SUFFIX = ".rows";
  private static final String NULL = "?";

  /** Some work on files. */
  interface Work<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private RowFiles() {}

  /** Does work, and turns its failure into an error with a code, a cause and a fix. */
  static <T extends @Nullable Object> T explaining(ErrorCode code, Path path, Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw new TidemarkException(
              code,
              "cannot use " + path + ": " + Problem.reason(e),
              "check the folder's free space and permissions")
          .because(e);
    }
  }

  /** Writes one attempt at a split to a file that no manifest lists yet. */
  static final class Writer implements StagingWriter {
    private final Path file;
    private final int split;
    private long rows;

    Writer(Path file, int split, Schema columns) {
      this.file = file;
      this.split = split;
      append(String.join("\t", columns.names().stream().map(RowFiles::encode).toList()) + "\n");
    }

    @Override
    public void write(Batch batch) {
      StringBuilder lines = new StringBuilder();
      for (int row = 0; row < batch.rows(); row++) {
        StringJoiner line = new StringJoiner("\t", "", "\n");
        for (int column = 0; column < batch.schema().size(); column++) {
          Vector values = batch.vector(column);
          line.add(values.isNull(row) ? NULL : encode(ValueFormatter.of(values, row)));
        }
        lines.append(line);
      }
      append(lines);
      rows += batch.rows();
    }

    private void append(CharSequence lines) {
      explaining(
          ErrorCode.WRITE_FAILED,
          file,
          () ->
              Files.writeString(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND));
    }

    /** A receipt promises that the rows survive a crash, so they are forced to disk first. */
    @Override
    public StagingReceipt finish() {
      return explaining(
          ErrorCode.WRITE_FAILED,
          file,
          () -> {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
              channel.force(true);
              return new StagingReceipt(split, file.getFileName().toString(), rows, channel.size());
            }
          });
    }

    @Override
    public void close() {}
  }

  /** Reads some columns of a file. A column that the file lacks is NULL. */
  static final class Reader implements BatchReader {
    private final Path file;
    private final BufferedReader lines;
    private final List<String> names;
    private final Batch batch;

    Reader(Path file, Schema columns) throws IOException {
      this.file = file;
      lines = Files.newBufferedReader(file);
      names = Stream.of(lines.readLine().split("\t", -1)).map(RowFiles::decode).toList();
      batch = new Batch(columns);
    }

    @Override
    public @Nullable Batch next() {
      batch.clear();
      explaining(ErrorCode.READ_FAILED, file, this::fill);
      return batch.rows() == 0 ? null : batch;
    }

    private Batch fill() throws IOException {
      for (String line; !batch.isFull() && (line = lines.readLine()) != null; ) {
        String[] fields = line.split("\t", -1);
        for (int column = 0; column < batch.schema().size(); column++) {
          int field = names.indexOf(batch.schema().get(column).name());
          if (field < 0 || fields[field].equals(NULL)) {
            batch.vector(column).addNull();
          } else {
            ValueParser.add(batch.vector(column), decode(fields[field]));
          }
        }
      }
      return batch;
    }

    @Override
    public void close() {
      explaining(
          ErrorCode.READ_FAILED,
          file,
          () -> {
            lines.close();
            return file;
          });
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, UTF_8);
  }
}
