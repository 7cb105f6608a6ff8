package dev.tidemark.spi.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;

/** Quoting, as standard SQL does it. Every name and value that enters SQL passes through here. */
public final class Identifiers {
  private Identifiers() {}

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String quoteAll(Collection<String> names) {
    return names.stream().map(Identifiers::quote).collect(joining(", "));
  }

  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Lowers ASCII letters only, which is how DuckDB and SQLite compare names. */
  public static String fold(String name) {
    char[] letters = name.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] >= 'A' && letters[i] <= 'Z') {
        letters[i] = Character.toLowerCase(letters[i]);
      }
    }
    return new String(letters);
  }

  /** Twelve hex digits that stand for a name of any length or alphabet. */
  public static String digest(String name) {
    return HexFormat.of().formatHex(sha256().digest(name.getBytes(UTF_8)), 0, 6);
  }

  /** A new SHA-256 digest, which every JVM has. */
  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
