package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.store.LocalStore;
import dev.tidemark.connectors.store.Store;
import dev.tidemark.connectors.store.StoredFile;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Place;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One CSV or JSON file.
 *
 * @param format csv, tsv or json
 * @param constants values, as text, for the columns of these names in each record that lacks them
 */
public record TextFile(
    Store store,
    StoredFile stored,
    String format,
    ReadSpec read,
    Map<String, @Nullable String> constants) {
  /** A file on this machine. */
  public TextFile(Path path, String name, String format, ReadSpec read) {
    this(
        new LocalStore(path, Path.of(read.connection().directory())),
        new StoredFile(path.toString(), path.toFile().length(), Instant.EPOCH, ""),
        format,
        read,
        Map.of());
  }

  /** As errors show it. */
  String name() {
    return store.nameOf(stored.path());
  }

  /** Stands for bytes that are not text. It is a non-character, which no real file holds. */
  static final char UNDECODABLE = '\uFFFE';

  Records records() throws IOException {
    return format.equals("json") ? new JsonRecords(this) : new CsvRecords(this);
  }

  /** The file's characters, unzipped and without a byte order mark. */
  BufferedReader open() throws IOException {
    InputStream raw = store.open(stored, 0);
    try {
      InputStream in =
          new BufferedInputStream(
              name().toLowerCase(Locale.ROOT).endsWith(".gz")
                  ? new GZIPInputStream(raw, 1 << 16)
                  : raw);
      in.mark(2);
      int mark = in.read() << 8 | in.read();
      in.reset();
      Charset charset =
          read.options()
              .find(TextOptions.ENCODING)
              .map(Charset::forName)
              .orElse(mark == 0xFFFE || mark == 0xFEFF ? StandardCharsets.UTF_16 : UTF_8);
      CharsetDecoder decoder =
          charset
              .newDecoder()
              .onMalformedInput(CodingErrorAction.REPLACE)
              .onUnmappableCharacter(CodingErrorAction.REPLACE)
              .replaceWith(String.valueOf(UNDECODABLE));
      BufferedReader reader = new BufferedReader(new InputStreamReader(in, decoder), 1 << 16);
      reader.mark(1);
      if (reader.read() != '\uFEFF') {
        reader.reset();
      }
      return reader;
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }

  /** The text, if it was decoded whole. */
  String decoded(String text, long line) {
    if (text.indexOf(UNDECODABLE) >= 0) {
      throw undecodable(line);
    }
    return text;
  }

  TidemarkException undecodable(long line) {
    return bad(
        line,
        "the file is not " + read.options().find(TextOptions.ENCODING).orElse("UTF-8") + " text",
        "set 'encoding', as in windows-1252 or utf-16le");
  }

  TidemarkException bad(long line, String what, String fix) {
    return new TidemarkException(Code.BAD_ROW, what, new Place(name(), line), fix);
  }

  TidemarkException unreadable(IOException e) {
    return new TidemarkException(
            Code.READ_FAILED,
            "cannot read the file: " + Problem.reason(e),
            Place.of(name()),
            "check that it is whole and readable, or move it out of the path")
        .because(e);
  }
}
