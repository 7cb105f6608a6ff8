package dev.tidemark.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Finds the encoding that the first bytes of a data file or a project file show. */
public final class EncodingDetector {

  private EncodingDetector() {}

  /**
   * Returns the first of these that exists: the encoding of the byte order mark, the configured
   * encoding, or UTF-16 if the first line has a zero byte.
   *
   * @param sampleBytes how many bytes of {@code head} to search for zero bytes
   * @throws CharacterCodingException if the zero bytes do not look like UTF-16, as in a binary file
   */
  public static Optional<Charset> detect(byte[] head, int sampleBytes, Optional<Charset> configured)
      throws IOException {
    // No mark starts with an ASCII character, so most runs save the 25 ms of loading the library.
    if (head.length > 0 && head[0] <= 0) {
      BOMInputStream.Builder builder = BOMInputStream.builder().setByteArray(head);
      builder.setByteOrderMarks(
          ByteOrderMark.UTF_8,
          ByteOrderMark.UTF_16LE,
          ByteOrderMark.UTF_16BE,
          ByteOrderMark.UTF_32LE,
          ByteOrderMark.UTF_32BE);
      String marked = builder.get().getBOMCharsetName();
      if (marked != null) {
        // The decoders named UTF-16 and UTF-32 take the byte order from the mark.
        return Optional.of(Charset.forName(marked.replaceFirst("[LB]E$", "")));
      }
    }
    // The name UTF-16 does not give a byte order, so the zero bytes must show it.
    boolean isComplete = configured.isPresent() && !configured.get().equals(UTF_16);
    return isComplete ? configured : unmarkedUtf16(head, sampleBytes).or(() -> configured);
  }

  /**
   * In UTF-16, each ASCII character has a zero byte: first in big-endian, last in little-endian.
   */
  private static Optional<Charset> unmarkedUtf16(byte[] head, int sampleBytes)
      throws CharacterCodingException {
    String sample = new String(head, 0, Math.min(head.length, sampleBytes), ISO_8859_1);
    int firstZero = sample.indexOf('\0');
    if (firstZero < 0 || firstZero > sample.lines().findFirst().orElseThrow().length() + 1) {
      return Optional.empty();
    }
    int[] zeros = new int[2];
    for (int i = firstZero; i >= 0; i = sample.indexOf('\0', i + 1)) {
      zeros[i % 2]++;
    }
    // One side needs two zeros (one, if only one character is sampled), and four times the other's.
    int required = Math.max(Math.min(2, sampleBytes / 2), 4 * Math.min(zeros[0], zeros[1]));
    if (Math.max(zeros[0], zeros[1]) < required) {
      throw new CharacterCodingException();
    }
    return Optional.of(zeros[0] > zeros[1] ? UTF_16BE : UTF_16LE);
  }
}
