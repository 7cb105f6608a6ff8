package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** How a file's bytes become text. */
final class Encodings {
  /** Stands for bytes that are not text. It is a non-character, which no real file holds. */
  static final char UNDECODABLE = '\uFFFE';

  static final String ASSUMED = "windows-1252";

  private static final int HEAD_BYTES = 1024;
  private static final String SYNTAX = "a,\"\r\n";

  private Encodings() {}

  /** What a byte order mark, 'encoding' or the zeros of UTF-16 say. Leaves the stream in place. */
  static Optional<Charset> stated(TextFile file, BufferedInputStream in) throws IOException {
    in.mark(HEAD_BYTES);
    String head = new String(in.readNBytes(HEAD_BYTES), ISO_8859_1);
    in.reset();
    Optional<Charset> given = file.options().find(TextOptions.ENCODING).map(Charset::forName);
    // The bare name of UTF-16 leaves the byte order open.
    return marked(head)
        .or(() -> given.filter(named -> !named.equals(UTF_16)))
        .or(() -> unmarkedUtf16(head))
        .or(() -> given);
  }

  private static Optional<Charset> marked(String head) {
    if (head.startsWith("\u00FF\u00FE\0\0") || head.startsWith("\0\0\u00FE\u00FF")) {
      return Optional.of(Charset.forName("UTF-32"));
    }
    if (head.startsWith("\u00FF\u00FE") || head.startsWith("\u00FE\u00FF")) {
      return Optional.of(UTF_16);
    }
    return head.startsWith("\u00EF\u00BB\u00BF") ? Optional.of(UTF_8) : Optional.empty();
  }

  /** No other text has a zero in its first line. Their side of each pair gives the byte order. */
  private static Optional<Charset> unmarkedUtf16(String head) {
    int zero = head.indexOf('\0');
    if (zero < 0 || zero > head.lines().findFirst().orElseThrow().length() + 1) {
      return Optional.empty();
    }
    int[] zeros = new int[2];
    IntStream.range(0, head.length()).filter(i -> head.charAt(i) == 0).forEach(i -> zeros[i % 2]++);
    if (Math.max(zeros[0], zeros[1]) < Math.max(2, 4 * Math.min(zeros[0], zeros[1]))) {
      throw BadRowException.ofFile(
          1,
          "the file is not text, since its first line holds a zero byte",
          "save a workbook as CSV, end a gzip file's name in .gz, or set 'format' or 'encoding'");
    }
    return Optional.of(zeros[0] > zeros[1] ? UTF_16BE : UTF_16LE);
  }

  /** Whether any character beyond ASCII is good UTF-8, and so would be garbled by another guess. */
  static boolean holdsUtf8(TextFile file) throws IOException {
    try (Reader text = reader(file.open(0), UTF_8)) {
      char[] chunk = new char[file.bufferBytes()];
      for (int count = text.read(chunk); count >= 0; count = text.read(chunk)) {
        for (int i = 0; i < count; i++) {
          if (chunk[i] >= 0x80 && chunk[i] != UNDECODABLE) {
            return true;
          }
        }
      }
      return false;
    }
  }

  /** Whether delimiters and line ends can be found without decoding. */
  static boolean isBytewise(Charset charset) {
    return charset.equals(UTF_8)
        || (charset.canEncode()
            && charset.newEncoder().maxBytesPerChar() == 1
            && Arrays.equals(SYNTAX.getBytes(charset), SYNTAX.getBytes(UTF_8)));
  }

  private static CharsetDecoder decoder(Charset charset) {
    return charset
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE)
        .replaceWith(String.valueOf(UNDECODABLE));
  }

  static Reader reader(InputStream in, Charset charset) {
    return new InputStreamReader(in, decoder(charset));
  }

  /** The same text in UTF-8. What cannot be decoded becomes a byte that UTF-8 never has. */
  static InputStream toUtf8(InputStream in, Charset charset) {
    Reader text = reader(in, charset);
    return new InputStream() {
      private final char[] chunk = new char[2048];
      private InputStream ready = nullInputStream();

      @Override
      public int read() throws IOException {
        return refill() ? ready.read() : -1;
      }

      @Override
      public int read(byte[] buffer, int start, int length) throws IOException {
        return refill() ? ready.read(buffer, start, length) : -1;
      }

      private boolean refill() throws IOException {
        int count = ready.available() > 0 ? 0 : text.read(chunk);
        if (count > 0) {
          String bytes = new String(new String(chunk, 0, count).getBytes(UTF_8), ISO_8859_1);
          ready =
              new ByteArrayInputStream(
                  bytes.replace("\u00EF\u00BF\u00BE", "\u00FF").getBytes(ISO_8859_1));
        }
        return count >= 0;
      }
    };
  }
}
