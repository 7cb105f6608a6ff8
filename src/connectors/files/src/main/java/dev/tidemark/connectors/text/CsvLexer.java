package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.text.RawRecord.Form;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream into lines, or into CSV records and fields. Unlike a CSV library, it gives the
 * byte offset of each record and can continue after a malformed one. The caller closes the stream.
 */
final class CsvLexer {
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);
  private static final byte[] NO_DELIMITER = {'\n'};

  private final InputStream in;
  private final Charset charset;
  private final CharsetDecoder decoder;
  private final CharBuffer decoded = CharBuffer.allocate(256);
  private final byte quote;
  private final byte[] buffer;
  private final @Nullable ByteArrayOutputStream spilled;
  private byte[] delimiter = NO_DELIMITER;
  private boolean spaced;

  private long bufferOffset;
  private int position;
  private int limit;
  private int recordStart;
  private int blockStart;
  private long line;
  private int orOfAllBytes;
  private int misquoted;
  private int undecodable;

  /** The stream must be positioned at the start of the piece. */
  CsvLexer(TextFile file, InputStream stream, Charset encoding, TextFileRange piece) {
    boolean bytewise = TextDecoding.isBytewise(encoding);
    in = bytewise ? stream : TextDecoding.toUtf8(stream, encoding);
    charset = bytewise ? encoding : UTF_8;
    decoder = charset.newDecoder();
    quote = (byte) file.options().get(TextOptions.QUOTE).charValue();
    buffer = new byte[file.bufferBytes()];
    spilled = TextOptions.rejects(file.options()) ? new ByteArrayOutputStream() : null;
    bufferOffset = piece.start();
    line = piece.line();
  }

  /** Sets the delimiter, and whether spaces after it are part of it. */
  CsvLexer withDelimiter(char character, boolean withSpaces) {
    delimiter = String.valueOf(character).getBytes(charset);
    spaced = withSpaces;
    return this;
  }

  /** Returns the byte offset of the next record. */
  long offset() {
    return bufferOffset + position;
  }

  /** The line on which the next record starts. */
  long line() {
    return line;
  }

  /** The first field of the last record that has text after its closing quote, or -1. */
  int misquoted() {
    return misquoted;
  }

  /** The first field of the last record that has bytes which are not text, or -1. */
  int undecodable() {
    return undecodable;
  }

  /** Skips to a line, ignoring quotes. */
  void skipTo(long wanted, RawRecord scratch) throws IOException {
    boolean more = true;
    while (more && line < wanted) {
      more = readLine(scratch);
    }
  }

  /** Reads a line as one field. Returns false at the end of the stream. */
  boolean readLine(RawRecord row) throws IOException {
    if (!begin(row)) {
      return false;
    }
    copyPlain(row, NO_DELIMITER);
    row.endField(Form.BARE, -1);
    decode(row);
    return true;
  }

  /** Reads a record, or returns false at the end. A quoted field is a {@link Form#STRING}. */
  boolean readRecord(RawRecord row) throws IOException {
    if (!begin(row)) {
      return false;
    }
    for (boolean more = true; more; ) {
      while (spaced && row.size() > 0 && has(1) && buffer[position] == ' ') {
        position++;
      }
      boolean quoted = has(1) && buffer[position] == quote;
      if (quoted) {
        copyQuoted(row);
      }
      int closed = row.length();
      more = copyPlain(row, delimiter);
      if (quoted && row.skipSpace(closed, row.length()) == row.length()) {
        row.shorten(closed);
      } else if (quoted && misquoted < 0) {
        misquoted = row.size();
      }
      row.endField(quoted ? Form.STRING : Form.BARE, -1);
    }
    decode(row);
    return true;
  }

  /** Returns a block for {@link #readBlock}, or null if the file's dialect has no plain rows. */
  @Nullable CsvBlock newBlock(int columns) {
    boolean isSimple =
        !spaced && delimiter.length == 1 && delimiter[0] > 0 && quote > 0 && quote != delimiter[0];
    return isSimple ? new CsvBlock(columns, delimiter[0], quote, buffer.length) : null;
  }

  /**
   * Reads the plain rows that come next in the buffer, if there are any. The last of those is left
   * unread, so no row of a block is the last of its file.
   *
   * @param end the offset before which the rows must start
   * @param isData tests the row that was just scanned, which is the one after the block's last
   */
  void readBlock(CsvBlock block, long end, int maxRows, Predicate<CsvBlock> isData) {
    block.clear(buffer, line);
    blockStart = position;
    for (int at = position; bufferOffset + at < end && block.rows <= maxRows && !block.isFull(); ) {
      int next = block.scanRow(at, limit);
      if (next < 0 || !(block.isAscii() || isUtf8Row(at, next)) || !isData.test(block)) {
        break;
      }
      block.rows++;
      position = at;
      at = next;
    }
    block.rows = Math.max(0, block.rows - 1);
    line += block.rows;
  }

  private boolean isUtf8Row(int from, int to) {
    return buffer[from] != BYTE_ORDER_MARK[0] && charset.equals(UTF_8) && isText(buffer, from, to);
  }

  /** Goes back to the start of the block that was just read. */
  void unread(CsvBlock block) {
    position = blockStart;
    line -= block.rows;
  }

  private boolean begin(RawRecord row) throws IOException {
    if (has(1) && buffer[position] == BYTE_ORDER_MARK[0] && isNext(BYTE_ORDER_MARK)) {
      // Concatenated files have a byte order mark at the start of each original file.
      position += BYTE_ORDER_MARK.length;
    }
    row.clear(line);
    recordStart = position;
    orOfAllBytes = 0;
    misquoted = -1;
    undecodable = -1;
    if (spilled != null) {
      spilled.reset();
    }
    return has(1);
  }

  /** Copies the bytes before a delimiter or a line end. Returns true for a delimiter. */
  private boolean copyPlain(RawRecord row, byte[] until) throws IOException {
    while (has(1)) {
      if (!copyUntil(row, until[0])) {
        continue;
      }
      if (isLineEnd(buffer[position])) {
        passLineEnd();
        return false;
      }
      if (until.length == 1 || isNext(until)) {
        position += until.length;
        return true;
      }
      orOfAllBytes |= buffer[position];
      row.append(buffer, position++, 1);
    }
    return false;
  }

  private void copyQuoted(RawRecord row) throws IOException {
    position++;
    while (has(1)) {
      if (!copyUntil(row, quote)) {
        continue;
      }
      byte found = buffer[position++];
      byte next = has(1) ? buffer[position] : 0;
      if (found == quote && next != quote) {
        return;
      }
      if (found == quote) {
        position++;
      } else if (found == '\n' || next != '\n') {
        line++;
      }
      row.append(found);
    }
    throw BadRowException.ofFile(
        row.line(),
        "the quote that opens field " + (row.size() + 1) + " is never closed",
        "close it, and write a quote inside a field as two quotes");
  }

  /** Copies the bytes before {@code stop} or a line end. Returns false if the buffer ends first. */
  private boolean copyUntil(RawRecord row, byte stop) {
    byte[] bytes = buffer;
    int end = limit;
    int at = position;
    int all = 0;
    for (; at < end; at++) {
      byte b = bytes[at];
      if (b == stop || (b <= '\r' && isLineEnd(b))) {
        break;
      }
      all |= b;
    }
    orOfAllBytes |= all;
    row.append(bytes, position, at - position);
    position = at;
    return at < end;
  }

  private static boolean isLineEnd(byte b) {
    return b == '\n' || b == '\r';
  }

  private void passLineEnd() throws IOException {
    if (buffer[position++] == '\r' && has(1) && buffer[position] == '\n') {
      position++;
    }
    line++;
  }

  /** Validates a record that has non-ASCII bytes, and converts it to UTF-8. */
  private void decode(RawRecord row) {
    if (orOfAllBytes >= 0) {
      return;
    }
    for (int i = row.size() - 1; i >= 0; i--) {
      undecodable = isText(row.data(), row.start(i), row.end(i)) ? undecodable : i;
    }
    if (!charset.equals(UTF_8)) {
      row.recode(charset);
    }
  }

  private boolean isText(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] >= 0) {
      at++;
    }
    if (at == to) {
      return true;
    }
    ByteBuffer rest = ByteBuffer.wrap(bytes, at, to - at);
    CoderResult result = CoderResult.OVERFLOW;
    decoder.reset();
    while (result.isOverflow()) {
      result = decoder.decode(rest, decoded.clear(), true);
    }
    return !result.isError();
  }

  /** Whether the rest of the stream is short, and has nothing but empty fields. */
  boolean onlyBlanksFollow() throws IOException {
    for (int ahead = 0; ahead < buffer.length; ahead++) {
      if (!has(ahead + 1)) {
        return true;
      }
      if (!RawRecord.isSpace(buffer[position + ahead])
          && buffer[position + ahead] != delimiter[0]) {
        return false;
      }
    }
    return false;
  }

  /** Returns the original text of the last record. It is kept only if bad rows are saved. */
  String originalText() {
    ByteArrayOutputStream whole = Objects.requireNonNull(spilled);
    whole.write(buffer, recordStart, position - recordStart);
    recordStart = position;
    return whole.toString(charset).replaceFirst("(\r\n?|\n)\\z", "");
  }

  private boolean isNext(byte[] bytes) throws IOException {
    return has(bytes.length)
        && Arrays.equals(buffer, position, position + bytes.length, bytes, 0, bytes.length);
  }

  private boolean has(int count) throws IOException {
    return limit - position >= count || fill(count);
  }

  private boolean fill(int count) throws IOException {
    if (spilled != null) {
      spilled.write(buffer, recordStart, position - recordStart);
    }
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    bufferOffset += position;
    limit -= position;
    position = 0;
    recordStart = 0;
    while (limit < count) {
      int read = in.read(buffer, limit, buffer.length - limit);
      if (read < 0) {
        return false;
      }
      limit += read;
    }
    return true;
  }
}
