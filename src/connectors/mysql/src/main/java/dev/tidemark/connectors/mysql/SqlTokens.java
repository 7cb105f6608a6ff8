package dev.tidemark.connectors.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads the tokens of a statement in order. In every {@code sql_mode}, a quoted name is given in
 * backticks and a string in single quotes, and the only escape is a doubled quote.
 */
final class SqlTokens {
  private static final String SKIPPED = "/\\*M?!\\d*|\\*/|/\\*.*?\\*/|(?:#|--\\s)[^\\n]*+";
  private static final String ESCAPED = "Q(?:[^Q\\\\]++|\\\\.|QQ)*+Q";
  private static final String PLAIN = "Q(?:[^Q]++|QQ)*+Q";
  private static final Map<List<Boolean>, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private final List<String> tokens;
  private int position;

  SqlTokens(List<String> tokens) {
    this.tokens = tokens;
  }

  /** The tokens of a statement, without its comments. */
  static List<String> split(String sql, boolean hasAnsiQuotes, boolean hasEscapes) {
    Pattern pattern =
        PATTERNS.computeIfAbsent(
            List.of(hasAnsiQuotes, hasEscapes), absent -> pattern(hasAnsiQuotes, hasEscapes));
    List<String> tokens = new ArrayList<>();
    for (Matcher next = pattern.matcher(sql); next.find(); ) {
      String token = next.group("token");
      if (token == null) {
        continue;
      }
      if (!isQuoted(token) || token.startsWith("`")) {
        tokens.add(token);
      } else if (token.startsWith("\"") && hasAnsiQuotes) {
        tokens.add(MySqlDialect.backticks(unquote(token)));
      } else {
        tokens.add("'" + (hasEscapes ? unescape(token) : unquote(token)).replace("'", "''") + "'");
      }
    }
    return tokens;
  }

  private static Pattern pattern(boolean hasAnsiQuotes, boolean hasEscapes) {
    return Pattern.compile(
        String.join(
            "|",
            "(?s)" + SKIPPED,
            "(?<token>" + (hasEscapes ? ESCAPED : PLAIN).replace('Q', '\''),
            (hasEscapes && !hasAnsiQuotes ? ESCAPED : PLAIN).replace('Q', '"'),
            PLAIN.replace('Q', '`'),
            "[\\w$\\x{80}-\\x{10FFFF}]++|\\S)"));
  }

  static boolean isQuoted(String token) {
    return token.length() > 1 && "'`\"".indexOf(token.charAt(0)) >= 0;
  }

  static String unquote(String token) {
    String quote = token.substring(0, 1);
    return isQuoted(token)
        ? token.substring(1, token.length() - 1).replace(quote + quote, quote)
        : token;
  }

  /** The value of a quoted string in which a backslash escapes. */
  static String unescape(String quoted) {
    StringBuilder value = new StringBuilder();
    int i = 1;
    while (i < quoted.length() - 1) {
      char character = quoted.charAt(i++);
      if (character == '\\') {
        character = quoted.charAt(i++);
        int known = "0bnrtZ".indexOf(character);
        value.append(character == '%' || character == '_' ? "\\" : "");
        character = known < 0 ? character : "\0\b\n\r\t\032".charAt(known);
      } else if (character == quoted.charAt(0)) {
        i++;
      }
      value.append(character);
    }
    return value.toString();
  }

  boolean hasNext() {
    return position < tokens.size();
  }

  /** Whether the next tokens are unquoted and match these patterns, which are in capitals. */
  boolean isAt(String... words) {
    return position + words.length <= tokens.size()
        && IntStream.range(0, words.length)
            .allMatch(i -> tokens.get(position + i).toUpperCase(Locale.ROOT).matches(words[i]));
  }

  /** Moves past the next tokens if they match, and says whether they did. */
  boolean accept(String... words) {
    boolean matches = isAt(words);
    position += matches ? words.length : 0;
    return matches;
  }

  /** Moves past the first match outside parentheses, or to the end if there is none. */
  boolean seek(String... words) {
    while (hasNext()) {
      if (accept(words)) {
        return true;
      }
      skip();
    }
    return false;
  }

  /** The next token without its quotes. It is empty at the end. */
  String next() {
    return hasNext() ? unquote(tokens.get(position++)) : "";
  }

  /** The next token in lower case. */
  String nextWord() {
    return next().toLowerCase(Locale.ROOT);
  }

  /** Moves past one token, or past all that a parenthesis encloses. */
  void skip() {
    int depth = 0;
    do {
      depth += depthOf(tokens.get(position++));
    } while (depth > 0 && hasNext());
  }

  private static int depthOf(String token) {
    return token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
  }

  /** The items of the list in parentheses that comes next; none if there is no such list. */
  List<SqlTokens> list() {
    if (!isAt("\\(")) {
      return List.of();
    }
    int start = position + 1;
    skip();
    return new SqlTokens(tokens.subList(start, Math.max(start, position - 1))).items();
  }

  /** The remaining tokens, split at each comma outside parentheses. */
  List<SqlTokens> items() {
    List<SqlTokens> items = new ArrayList<>();
    while (hasNext()) {
      int start = position;
      int end = seek(",") ? position - 1 : position;
      items.add(new SqlTokens(tokens.subList(start, end)));
    }
    return items;
  }

  /** An independent reader that starts at the current position. */
  SqlTokens copy() {
    return new SqlTokens(tokens.subList(position, tokens.size()));
  }
}
