package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.Vector;
import java.nio.charset.Charset;
import java.util.Arrays;

/** Holds the fields of one record as UTF-8 bytes. Readers reuse the object for each record. */
final class RawRecord {
  static final int MAX_BYTES = Vector.MAX_VALUE_BYTES;
  static final int MAX_FIELDS = 10_000;

  /** How a field was written. */
  enum Form {
    NULL,
    /** Only the text shows the field's type, as in CSV. */
    BARE,
    STRING,
    NUMBER,
    BOOLEAN,
    /** An object or an array, whose text is JSON. */
    NESTED
  }

  private byte[] data = new byte[256];
  private int[] offsets = new int[17];
  private int[] slots = new int[16];
  private Form[] forms = new Form[16];
  private int length;
  private int size;
  private long line;
  private int maxBytes = MAX_BYTES;

  /** Lowers the size limit for the records that follow. */
  void limitTo(int bytes) {
    maxBytes = bytes;
  }

  void clear(long firstLine) {
    line = firstLine;
    length = 0;
    size = 0;
  }

  /** The line on which the record begins. */
  long line() {
    return line;
  }

  int size() {
    return size;
  }

  byte[] data() {
    return data;
  }

  /** Returns the number of bytes held, including those of an unfinished field. */
  int length() {
    return length;
  }

  int start(int field) {
    return offsets[field];
  }

  int end(int field) {
    return offsets[field + 1];
  }

  Form form(int field) {
    return forms[field];
  }

  /** The field's position in {@link RecordReader#names}, or -1 if it is not wanted. */
  int slot(int field) {
    return slots[field];
  }

  String text(int field) {
    return text(start(field), end(field));
  }

  String text(int from, int to) {
    return new String(data, from, to - from, UTF_8);
  }

  /** Returns the offset after any leading white space or no-break spaces. */
  int skipSpace(int from, int to) {
    int at = from;
    while (at < to && (isSpace(data[at]) || (at + 1 < to && isNoBreakSpace(at)))) {
      at += data[at] < 0 ? 2 : 1;
    }
    return at;
  }

  /** Returns the offset before any trailing white space or no-break spaces. */
  int trimSpace(int from, int to) {
    int at = to;
    while (at > from && (isSpace(data[at - 1]) || (at - 1 > from && isNoBreakSpace(at - 2)))) {
      at -= data[at - 1] < 0 ? 2 : 1;
    }
    return at;
  }

  /** DOS programs end a file with 0x1A. */
  static boolean isSpace(byte b) {
    return b <= ' ' && (b == ' ' || b == '\t' || b == '\n' || b == '\r' || b == 0x1A);
  }

  private boolean isNoBreakSpace(int at) {
    return data[at] == (byte) 0xC2 && data[at + 1] == (byte) 0xA0;
  }

  boolean isBlank(int field) {
    return skipSpace(start(field), end(field)) == end(field);
  }

  /** Compares the bytes with a lower-case ASCII word, ignoring letter case. */
  boolean equalsWord(int from, int to, String word) {
    boolean same = to - from == word.length();
    for (int i = 0; same && i < word.length(); i++) {
      same = (data[from + i] | 0x20) == word.charAt(i);
    }
    return same;
  }

  void append(byte[] source, int start, int count) {
    makeRoom(count);
    System.arraycopy(source, start, data, length, count);
    length += count;
  }

  void append(byte b) {
    makeRoom(1);
    data[length++] = b;
  }

  void append(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    append(bytes, 0, bytes.length);
  }

  /** Appends the characters only if all of them are ASCII. */
  boolean appendAscii(char[] source, int start, int count) {
    makeRoom(count);
    int all = 0;
    for (int i = 0; i < count; i++) {
      all |= source[start + i];
      data[length + i] = (byte) source[start + i];
    }
    length += all < 0x80 ? count : 0;
    return all < 0x80;
  }

  /** Removes the bytes of the unfinished field that lie beyond this length. */
  void shorten(int earlierLength) {
    length = earlierLength;
  }

  void endField(Form form, int slot) {
    if (size == forms.length) {
      if (size == MAX_FIELDS) {
        throw tooWide(line);
      }
      int room = Math.min(size * 2, MAX_FIELDS);
      offsets = Arrays.copyOf(offsets, room + 1);
      slots = Arrays.copyOf(slots, room);
      forms = Arrays.copyOf(forms, room);
    }
    label(size, form, slot);
    offsets[++size] = length;
  }

  void label(int field, Form form, int slot) {
    forms[field] = form;
    slots[field] = slot;
  }

  /** Turns fields that were appended in another encoding into UTF-8. */
  void recode(Charset charset) {
    byte[] written = Arrays.copyOf(data, length);
    length = 0;
    for (int i = 0, from = 0; i < size; i++) {
      int to = offsets[i + 1];
      append(new String(written, from, to - from, charset));
      offsets[i + 1] = length;
      from = to;
    }
  }

  static BadRowException tooWide(long line) {
    return BadRowException.ofFile(
        line,
        "the columns are past the limit of 10,000",
        "check the line ends and 'delimiter'; for JSON, choose the keys under 'columns'");
  }

  private void makeRoom(int count) {
    if (count > data.length - length) {
      if (count > maxBytes - length) {
        throw BadRowException.ofFile(
            line,
            "field " + (size + 1) + " takes the row past the limit of 64 MiB",
            "shorten the value, or close a quote that is left open");
      }
      data = Arrays.copyOf(data, Math.min(MAX_BYTES, Math.max(length + count, data.length * 2)));
    }
  }
}
