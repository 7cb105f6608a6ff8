package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.io.EncodingDetector;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import java.util.Optional;

/** Decodes the bytes of CSV and JSON files, and marks the bytes that are not valid text. */
final class TextDecoding {
  /** Replaces invalid bytes. It is a Unicode non-character, so real text never holds it. */
  static final char UNDECODABLE = '\uFFFE';

  static final String FALLBACK = "windows-1252";

  private static final int HEAD_BYTES = 1024;
  private static final String SYNTAX = "a,\"\r\n";

  private TextDecoding() {}

  /** Returns the encoding that the file or its options show. Does not move the stream. */
  static Optional<Charset> detect(TextFile file, BufferedInputStream in) throws IOException {
    in.mark(HEAD_BYTES);
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.reset();
    Optional<Charset> configured = file.options().find(TextOptions.ENCODING).map(Charset::forName);
    try {
      return EncodingDetector.detect(head, HEAD_BYTES, configured);
    } catch (CharacterCodingException binary) {
      throw BadRowException.ofFile(
          1,
          "the file is not text, since its first line holds a zero byte",
          "save a workbook as CSV, end a gzip file's name in .gz, or set 'format' or 'encoding'");
    }
  }

  /** Returns whether the file has valid non-ASCII UTF-8, which another encoding would garble. */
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

  static Reader reader(InputStream in, Charset charset) {
    CharsetDecoder decoder = charset.newDecoder().replaceWith(String.valueOf(UNDECODABLE));
    decoder.onMalformedInput(CodingErrorAction.REPLACE);
    decoder.onUnmappableCharacter(CodingErrorAction.REPLACE);
    return new InputStreamReader(in, decoder);
  }

  /** Converts a stream to UTF-8. Invalid input becomes 0xFF, which is never valid in UTF-8. */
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
