package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.type.Identifiers;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Has the server spell what only it can spell exactly. */
final class ServerText {
  private static final int BYTE_VALUES = 256;

  private final Session session;
  private final Map<String, UnaryOperator<byte[]>> converters = new HashMap<>();

  ServerText(Session session) {
    this.session = session;
  }

  /** From a character set to UTF-8. Bytes that are not text stay as they are. */
  UnaryOperator<byte[]> converter(String charset) {
    return charset.matches("|utf8.*")
        ? UnaryOperator.identity()
        : converters.computeIfAbsent(charset, this::learn);
  }

  private UnaryOperator<byte[]> learn(String charset) {
    if (charset.matches("utf16|utf16le|utf32|ucs2")) {
      Charset known =
          Charset.forName(
              charset.equals("utf32")
                  ? "UTF-32BE"
                  : charset.equals("utf16le") ? "UTF-16LE" : "UTF-16BE");
      return bytes -> new String(bytes, known).getBytes(UTF_8);
    }
    if (session.number(
            "SELECT maxlen FROM information_schema.character_sets WHERE character_set_name = "
                + Identifiers.literal(charset))
        > 1) {
      return bytes -> convert(bytes, charset).getBytes(UTF_8);
    }
    byte[] all = new byte[BYTE_VALUES];
    IntStream.range(0, BYTE_VALUES).forEach(value -> all[value] = (byte) value);
    // The server refuses to take for ASCII a byte that is not.
    String letters =
        convert(charset.equals("ascii") ? Arrays.copyOf(all, BYTE_VALUES / 2) : all, charset)
            + "?".repeat(BYTE_VALUES);
    return bytes -> {
      char[] text = new char[bytes.length];
      for (int i = 0; i < text.length; i++) {
        text[i] = letters.charAt(Byte.toUnsignedInt(bytes[i]));
      }
      return new String(text).getBytes(UTF_8);
    };
  }

  private String convert(byte[] bytes, String charset) {
    return session
        .first(
            "SELECT CONVERT(CONVERT(X'"
                + HexFormat.of().formatHex(bytes)
                + "' USING "
                + charset
                + ") USING utf8mb4)")
        .orElseThrow();
  }

  /** The text of a value of one of MariaDB's address types. */
  String cast(byte[] bytes, String type) {
    return session
        .first(
            "SELECT CAST(CAST(X'" + HexFormat.of().formatHex(bytes) + "' AS " + type + ") AS CHAR)")
        .orElseThrow();
  }

  /**
   * The values of an enum or a set. The catalog has a question mark for an emoji, so a row is asked
   * for those.
   */
  List<String> members(LoggedTable table, LoggedTable.Declared column) {
    List<String> listed = column.members();
    String name = MySqlDialect.backticks(column.name());
    boolean isSet = column.type().startsWith("set");
    return IntStream.range(0, listed.size())
        .mapToObj(
            place -> {
              if (!listed.get(place).contains("?")) {
                return listed.get(place);
              }
              String value =
                  isSet
                      ? "SUBSTRING_INDEX(SUBSTRING_INDEX("
                          + name
                          + ", ',', BIT_COUNT("
                          + name
                          + " & "
                          + Long.toUnsignedString((2L << place) - 1)
                          + ")), ',', -1)"
                      : name;
              String has =
                  isSet
                      ? name + " & " + Long.toUnsignedString(1L << place)
                      : name + " + 0 = " + (place + 1);
              return session
                  .first("SELECT " + value + " FROM " + table.sql() + " WHERE " + has + " LIMIT 1")
                  .orElse(listed.get(place));
            })
        .toList();
  }
}
