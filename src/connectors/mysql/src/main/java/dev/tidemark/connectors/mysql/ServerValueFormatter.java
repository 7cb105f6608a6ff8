package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.type.Identifiers;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts logged values to text, asking the server when only it knows the exact result. */
final class ServerValueFormatter {
  private static final int BYTE_VALUES = 256;
  private static final int NO_SUCH_COLUMN = 1054;
  private static final Pattern NAMES_TABLE = Pattern.compile("(?i)\\b(TABLE|TRUNCATE)\\b");

  private final JdbcSession session;
  private final Map<String, UnaryOperator<byte[]>> converters = new HashMap<>();

  private final Map<Integer, Optional<String>> charsets = new HashMap<>();
  private @Nullable Boolean padsChar;
  private @Nullable Boolean isMariaDb;

  ServerValueFormatter(JdbcSession session) {
    this.session = session;
  }

  /** Whether a query pads a {@code char} value with spaces to its full length. */
  boolean padsChar() {
    if (padsChar == null) {
      padsChar = session.first("SELECT @@sql_mode").orElse("").contains("PAD_CHAR_TO_FULL_LENGTH");
    }
    return padsChar;
  }

  boolean isMariaDb() {
    if (isMariaDb == null) {
      isMariaDb = session.first("SELECT version()").orElse("").contains("MariaDB");
    }
    return isMariaDb;
  }

  /** Whether a column is MariaDB's {@code year(2)}, for which a query returns 1999 as 99. */
  boolean isTwoDigitYear(BinlogTable table, MySqlColumn column) {
    return column.parsedType().base().equals("year")
        && isMariaDb()
        && MySqlCatalog.isTwoDigitYear(session, table.sql(), column.name());
  }

  /** The character set of the collation with this number, as {@link ColumnType} names it. */
  Optional<String> charsetOf(int collation) {
    return charsets.computeIfAbsent(collation, this::findCharset);
  }

  /** MariaDB 10.10 and later give the numbers of their newer collations in another table. */
  private Optional<String> findCharset(int collation) {
    String query = "SELECT character_set_name FROM information_schema.# WHERE id = " + collation;
    Optional<String> name = session.first(query.replace("#", "collations"));
    if (name.isEmpty()) {
      String newer = query.replace("#", "collation_character_set_applicability");
      name =
          OptionalQueries.unless(Set.of(NO_SUCH_COLUMN), () -> session.first(newer)).orElse(name);
    }
    return name.map(ColumnType::charsetName);
  }

  /** A statement is logged in its client's character set. Only DDL must be decoded exactly. */
  String decodeStatement(byte[] sql, int collation) {
    String text = new String(sql, UTF_8);
    if (text.chars().allMatch(character -> character < 0x80) || !NAMES_TABLE.matcher(text).find()) {
      return text;
    }
    return new String(converter(charsetOf(collation).orElse("")).apply(sql), UTF_8);
  }

  /** A converter from a character set to UTF-8. Binary data is left unchanged. */
  UnaryOperator<byte[]> converter(String charset) {
    return charset.matches("|utf8.*")
        ? UnaryOperator.identity()
        : converters.computeIfAbsent(charset, this::createConverter);
  }

  private UnaryOperator<byte[]> createConverter(String charset) {
    if (charset.matches("utf16|utf16le|utf32|ucs2")) {
      Charset known =
          Charset.forName(
              charset.equals("utf32")
                  ? "UTF-32BE"
                  : charset.equals("utf16le") ? "UTF-16LE" : "UTF-16BE");
      return bytes -> decode(bytes, known).getBytes(UTF_8);
    }
    String query =
        "SELECT maxlen FROM information_schema.character_sets WHERE character_set_name = ";
    if (session.number(query + Identifiers.literal(charset)) > 1) {
      return bytes -> convert(bytes, charset).getBytes(UTF_8);
    }
    byte[] all = new byte[BYTE_VALUES];
    IntStream.range(0, BYTE_VALUES).forEach(value -> all[value] = (byte) value);
    // The server refuses to convert bytes above 127 from ASCII.
    String characters =
        convert(charset.equals("ascii") ? Arrays.copyOf(all, BYTE_VALUES / 2) : all, charset)
            + "?".repeat(BYTE_VALUES);
    return bytes -> {
      char[] text = new char[bytes.length];
      for (int i = 0; i < text.length; i++) {
        text[i] = characters.charAt(Byte.toUnsignedInt(bytes[i]));
      }
      return new String(text).getBytes(UTF_8);
    };
  }

  /** Refuses invalid text. A ucs2 column, for example, can hold half of a surrogate pair. */
  private static String decode(byte[] bytes, Charset charset) {
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new ValueException("text that is not valid " + charset);
    }
  }

  private String convert(byte[] bytes, String charset) {
    String text = "CONVERT(X'" + HexFormat.of().formatHex(bytes) + "' USING " + charset + ")";
    return session.first("SELECT CONVERT(" + text + " USING utf8mb4)").orElseThrow();
  }

  /** The text of a value of one of MariaDB's address types. */
  String formatAddress(byte[] bytes, String type) {
    String address = "CAST(X'" + HexFormat.of().formatHex(bytes) + "' AS " + type + ")";
    return session.first("SELECT CAST(" + address + " AS CHAR)").orElseThrow();
  }

  /** The members of an enum or set. The catalog shows an emoji as '?', so rows are read too. */
  List<String> members(BinlogTable table, MySqlColumn column) {
    List<String> members = column.parsedType().members();
    if (members.stream().noneMatch(member -> member.contains("?"))) {
      return members;
    }
    // The list may have changed since the row was logged.
    List<String> listed =
        table.columns().stream()
            .filter(now -> now.name().equals(column.name()))
            .map(MySqlColumn::parsedType)
            .filter(now -> now.base().equals(column.parsedType().base()))
            .flatMap(now -> now.members().stream())
            .toList();
    List<String> exact = new ArrayList<>();
    for (String member : members) {
      int[] alike =
          IntStream.range(0, listed.size()).filter(i -> listed.get(i).equals(member)).toArray();
      int earlier = Collections.frequency(members.subList(0, exact.size()), member);
      boolean needsRow = member.contains("?") && earlier < alike.length;
      exact.add(needsRow ? memberInRow(table, column, alike[earlier]).orElse(member) : member);
    }
    return exact;
  }

  /** Reads the member with this index from any row that holds it. */
  private Optional<String> memberInRow(BinlogTable table, MySqlColumn column, int index) {
    String name = MySqlDialect.backticks(column.name());
    String value = name;
    String condition = name + " + 0 = " + (index + 1);
    if (column.type().startsWith("set")) {
      String count = "BIT_COUNT(" + name + " & " + Long.toUnsignedString((2L << index) - 1) + ")";
      value = "SUBSTRING_INDEX(SUBSTRING_INDEX(" + name + ", ',', " + count + "), ',', -1)";
      condition = name + " & " + Long.toUnsignedString(1L << index);
    }
    return session.first(
        "SELECT " + value + " FROM " + table.sql() + " WHERE " + condition + " LIMIT 1");
  }
}
