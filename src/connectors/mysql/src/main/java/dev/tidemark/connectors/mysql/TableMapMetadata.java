package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.mysql.BinlogColumnFormat.Encoding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table map: their storage formats, and any optional metadata. That depends on
 * {@code binlog_row_metadata}. By default MariaDB logs none, and MySQL logs signs and character
 * sets.
 */
final class TableMapMetadata {
  private static final int SIGNEDNESS = 1;
  private static final int DEFAULT_CHARSET = 2;
  private static final int COLUMN_CHARSETS = 3;
  private static final int NAMES = 4;
  private static final int SET_MEMBERS = 5;
  private static final int ENUM_MEMBERS = 6;
  private static final int DEFAULT_MEMBER_CHARSET = 10;
  private static final int MEMBER_CHARSETS = 11;

  private final List<BinlogColumnFormat> formats;
  private final ServerValueFormatter server;
  private final Map<Integer, byte[]> fields = new HashMap<>();

  /** Reads the optional fields, each with a code and a length, to the end of {@code in}. */
  TableMapMetadata(List<BinlogColumnFormat> formats, ByteBuffer in, ServerValueFormatter server) {
    this.formats = formats;
    this.server = server;
    while (in.hasRemaining()) {
      fields.put(Byte.toUnsignedInt(in.get()), BinlogBytes.bytes(in, BinlogBytes.packedInt(in)));
    }
  }

  List<BinlogColumnFormat> formats() {
    return formats;
  }

  private ByteBuffer field(int code) {
    return ByteBuffer.wrap(fields.getOrDefault(code, new byte[0]));
  }

  /** The names of all the columns, or none. */
  List<String> names() {
    List<String> names = new ArrayList<>();
    for (ByteBuffer in = field(NAMES); in.hasRemaining(); ) {
      names.add(BinlogBytes.text(in, BinlogBytes.packedInt(in)));
    }
    return names.size() == formats.size() ? names : List.of();
  }

  /** The same columns, with the signs, character sets and members that were logged. */
  List<MySqlColumn> correct(List<MySqlColumn> columns) {
    ColumnType[] types = new ColumnType[formats.size()];
    Arrays.setAll(types, i -> ColumnType.of(i < columns.size() ? columns.get(i).type() : ""));
    correctSigns(types);
    // Servers disagree on whether a spatial column counts as text.
    List<Integer> texts = columnsWith(Encoding.SPATIAL, Encoding.BYTES, Encoding.COMPRESSED);
    charsets(texts, DEFAULT_CHARSET, COLUMN_CHARSETS)
        .forEach((column, name) -> types[column] = types[column].withCharset(name));
    Map<Integer, String> memberCharsets =
        charsets(
            columnsWith(null, Encoding.ENUM, Encoding.SET),
            DEFAULT_MEMBER_CHARSET,
            MEMBER_CHARSETS);
    correctMembers(types, Encoding.ENUM, field(ENUM_MEMBERS), memberCharsets);
    correctMembers(types, Encoding.SET, field(SET_MEMBERS), memberCharsets);
    List<MySqlColumn> corrected = new ArrayList<>();
    for (MySqlColumn column : columns) {
      ColumnType type = types[corrected.size()];
      corrected.add(type.equals(column.parsedType()) ? column : column.typed(type.sql()));
    }
    return corrected;
  }

  /** The indexes of the columns with these encodings, up to the first {@code ambiguous} one. */
  private List<Integer> columnsWith(@Nullable Encoding ambiguous, Encoding... encodings) {
    return IntStream.range(0, formats.size())
        .takeWhile(i -> formats.get(i).encoding() != ambiguous)
        .filter(i -> List.of(encodings).contains(formats.get(i).encoding()))
        .boxed()
        .toList();
  }

  /** Servers disagree on whether a year counts as a number. */
  private void correctSigns(ColumnType[] types) {
    ByteBuffer bits = field(SIGNEDNESS);
    List<Integer> numbers =
        columnsWith(Encoding.YEAR, Encoding.INTEGER, Encoding.FLOAT, Encoding.DECIMAL);
    for (int i = 0; i < Math.min(numbers.size(), bits.limit() * Byte.SIZE); i++) {
      boolean isUnsigned = (bits.get(i / Byte.SIZE) << i % Byte.SIZE & 0x80) != 0;
      types[numbers.get(i)] = types[numbers.get(i)].withUnsigned(isUnsigned);
    }
  }

  /** Character sets by column index. The server logs a default with exceptions, or a list. */
  private Map<Integer, String> charsets(
      List<Integer> columns, int defaultField, int perColumnField) {
    List<Integer> collations = new ArrayList<>();
    for (ByteBuffer in = field(perColumnField); in.hasRemaining(); ) {
      collations.add(BinlogBytes.packedInt(in));
    }
    ByteBuffer in = field(defaultField);
    if (in.hasRemaining()) {
      collations.addAll(Collections.nCopies(formats.size(), BinlogBytes.packedInt(in)));
      while (in.hasRemaining()) {
        collations.set(BinlogBytes.packedInt(in), BinlogBytes.packedInt(in));
      }
    }
    Map<Integer, String> charsets = new HashMap<>();
    for (int i = 0; i < Math.min(columns.size(), collations.size()); i++) {
      int column = columns.get(i);
      server.charsetOf(collations.get(i)).ifPresent(name -> charsets.put(column, name));
    }
    return charsets;
  }

  private void correctMembers(
      ColumnType[] types, Encoding encoding, ByteBuffer in, Map<Integer, String> charsets) {
    for (int column : in.hasRemaining() ? columnsWith(null, encoding) : List.<Integer>of()) {
      UnaryOperator<byte[]> toUtf8 =
          server.converter(charsets.getOrDefault(column, types[column].charset()));
      List<String> members = new ArrayList<>();
      for (int left = BinlogBytes.packedInt(in); left > 0; left--) {
        members.add(
            new String(toUtf8.apply(BinlogBytes.bytes(in, BinlogBytes.packedInt(in))), UTF_8));
      }
      types[column] = types[column].withMembers(members);
    }
  }
}
