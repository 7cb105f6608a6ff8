package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A statement in a binlog, as its words and names with no comments.
 *
 * @param schema its session's default
 * @param tokens with a name that was quoted in backticks, and any string as a bare quote
 */
record LoggedStatement(String schema, List<String> tokens) {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)/\\*M?!\\d*|\\*/|/\\*.*?\\*/|(?:#|--\\s)[^\\n"
              + "]*+|(?<token>'(?:[^'\\\\]++|\\\\.|'')*+'|`(?:[^`]++|``)*+`|\"(?:[^\"]++|\"\")*+\"|[\\w$\\x{80}-\\x{10FFFF}]++|\\S)");
  private static final String OPTIONS = "(SET STATEMENT .*? FOR )?";
  private static final int HEAD_TOKENS = 40;
  private static final int LOAD_BYTES = 13;

  /** What a statement does to a table's rows. */
  enum Effect {
    NONE,
    EMPTIES,
    REPLACES,
    WRITES,
    DROPS_COLUMN
  }

  static LoggedStatement read(ByteBuffer body, boolean isLoad) {
    body.getLong();
    int schemaBytes = Byte.toUnsignedInt(body.get());
    body.getShort();
    int statusBytes = Short.toUnsignedInt(body.getShort());
    body.position(body.position() + statusBytes + (isLoad ? LOAD_BYTES : 0));
    String schema = Wire.text(body, schemaBytes);
    body.get();
    return of(schema, Wire.text(body, body.remaining()));
  }

  static LoggedStatement of(String schema, String sql) {
    List<String> tokens = new ArrayList<>();
    for (Matcher next = TOKEN.matcher(sql); next.find(); ) {
      Optional.ofNullable(next.group("token")).ifPresent(tokens::add);
    }
    return new LoggedStatement(schema, tokens);
  }

  /** Whether its first words, in capitals and with one space between them, match. */
  boolean matches(String pattern) {
    return words(Math.min(tokens.size(), HEAD_TOKENS)).matches(OPTIONS + "(?:" + pattern + ")");
  }

  private String words(int count) {
    return tokens.subList(0, count).stream()
        .map(token -> isQuoted(token) ? "?" : token.toUpperCase(Locale.ROOT))
        .collect(joining(" "));
  }

  /** All that follows its first words. */
  String rest(int words) {
    return String.join("", tokens.subList(words, tokens.size()));
  }

  /** {@code isOwn} is given a schema and a table, which is empty if the whole schema is meant. */
  Effect effectOn(BiPredicate<String, String> isOwn) {
    if (matches("(DROP|CREATE OR REPLACE) (DATABASE|SCHEMA) .*")) {
      return tokens.stream().skip(2).anyMatch(token -> isOwn.test(unquote(token), ""))
          ? Effect.REPLACES
          : Effect.NONE;
    }
    int first =
        IntStream.range(1, tokens.size()).filter(at -> names(at, isOwn)).findFirst().orElse(0);
    if (first == 0) {
      return Effect.NONE;
    }
    if (matches("(DROP|RENAME) TABLES? .*")) {
      return Effect.REPLACES;
    }
    if (matches("(INSERT|UPDATE|DELETE|REPLACE|LOAD|WITH) .*")) {
      return Effect.WRITES;
    }
    String before =
        words(first)
            .replaceFirst(" \\S+ \\.$", "")
            .replaceFirst("^" + OPTIONS, "")
            .replaceFirst(" IF EXISTS$", "");
    String all = words(tokens.size());
    if (before.matches("TRUNCATE( TABLE)?")) {
      return Effect.EMPTIES;
    }
    // A table can also be the one that another's partition is exchanged with, or that another is
    // renamed to.
    if (before.matches(
        "CREATE OR REPLACE TABLE|ALTER .*IGNORE TABLE|ALTER .* (WITH TABLE|CONVERT TABLE|RENAME("
            + " TO| AS)?)")) {
      return Effect.REPLACES;
    }
    if (!before.matches("ALTER( ONLINE)? TABLE")) {
      return Effect.NONE;
    }
    if (all.matches(
        ".* ((TRUNCATE|DROP|EXCHANGE|CONVERT) PARTITION|CONVERT TABLE|(DISCARD|IMPORT)"
            + " (PARTITION|TABLESPACE)|RENAME (?!COLUMN|INDEX|KEY)).*")) {
      return Effect.REPLACES;
    }
    return all.matches(".* DROP (?!(INDEX|KEY|PRIMARY|FOREIGN|CONSTRAINT|CHECK|DEFAULT)\\b).*")
        ? Effect.DROPS_COLUMN
        : Effect.NONE;
  }

  private boolean names(int at, BiPredicate<String, String> isOwn) {
    boolean isQualified = at > 1 && tokens.get(at - 1).equals(".");
    boolean qualifies = at + 1 < tokens.size() && tokens.get(at + 1).equals(".");
    String name = unquote(tokens.get(at));
    return !qualifies
        && !name.isEmpty()
        && isOwn.test(isQualified ? unquote(tokens.get(at - 2)) : schema, name);
  }

  private static boolean isQuoted(String token) {
    return token.length() > 1 && "'`\"".indexOf(token.charAt(0)) >= 0;
  }

  private static String unquote(String token) {
    String quote = token.substring(0, 1);
    return isQuoted(token) && !quote.equals("'")
        ? token.substring(1, token.length() - 1).replace(quote + quote, quote)
        : token;
  }
}
