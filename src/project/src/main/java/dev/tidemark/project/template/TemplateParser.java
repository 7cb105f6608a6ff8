package dev.tidemark.project.template;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a pipeline file into text and calls. Calls inside SQL comments are left as comments. */
public final class TemplateParser {
  private static final int MAX_DEPTH = 16;
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(?:\\.\\d+)?");
  private static final Pattern KEY = Pattern.compile("([A-Za-z_]\\w*)\\s*[:=]");
  private static final Pattern FLAG = Pattern.compile("(?:true|false)\\b");
  private static final Pattern CALL = Pattern.compile("\\{\\{\\s*+[A-Za-z_]\\w*+\\s*+(\\(|}})");

  /** What opens a SQL string or a quoted name. The same text closes it. */
  private static final Pattern QUOTE =
      Pattern.compile("['\"]|(?<![\\w$])\\$(?:[A-Za-z_]\\w{0,63})?\\$");

  private static final Set<String> CONTROL_FLOW =
      Set.of(
          "if", "else", "elif", "elseif", "for", "while", "end", "case", "when", "func", "macro",
          "capture", "include", "import", "with", "set");

  private final String file;
  private final String text;
  private int at;
  private int line = 1;

  private TemplateParser(String file, String text) {
    this.file = file;
    this.text = text;
  }

  public static List<TemplateSegment> parse(String file, String text) {
    return new TemplateParser(file, text).segments();
  }

  private List<TemplateSegment> segments() {
    List<TemplateSegment> segments = new ArrayList<>();
    int start = 0;
    String quote = "";
    while (at < text.length()) {
      if (text.startsWith("{{", at) && (quote.isEmpty() || startsCall())) {
        segments.add(new TemplateSegment.Text(text.substring(start, at)));
        segments.add(call(quote));
        start = at;
      } else if (!quote.isEmpty()) {
        boolean closes = text.startsWith(quote, at);
        advance(closes ? quote.length() : 1);
        quote = closes ? "" : quote;
      } else if (text.startsWith("{%", at)) {
        advance(2);
        skipSpace();
        throw controlFlow("{% " + match(WORD).orElse("") + " %}");
      } else if (text.startsWith("--", at) || text.startsWith("/*", at)) {
        advance(endOfComment(text, at) - at);
      } else {
        quote = match(QUOTE).orElse("");
        advance(quote.isEmpty() ? 1 : 0);
      }
    }
    segments.add(new TemplateSegment.Text(text.substring(start)));
    return segments;
  }

  /** Where the SQL comment that starts at {@code start} ends. Block comments nest. */
  public static int endOfComment(String sql, int start) {
    if (sql.startsWith("--", start)) {
      int end = sql.indexOf('\n', start);
      return end < 0 ? sql.length() : end;
    }
    int end = start + 2;
    for (int depth = 1; depth > 0 && end < sql.length(); ) {
      int step = sql.startsWith("/*", end) ? 1 : sql.startsWith("*/", end) ? -1 : 0;
      depth += step;
      end += step == 0 ? 1 : 2;
    }
    return end;
  }

  /** Text as a call's argument. Reading the argument as a setting gives the same text back. */
  public static String quote(String value) {
    String escaped =
        EnvironmentVariables.escape(value)
            .replace("\\", "\\\\")
            .replace("'", "\\'")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
            .replace("\t", "\\t");
    return "'" + escaped + "'";
  }

  /** Inside a SQL string, double braces before anything but a name are data, as in an array. */
  private boolean startsCall() {
    return CALL.matcher(text).region(at, text.length()).lookingAt();
  }

  private TemplateSegment.Call call(String quote) {
    FileLine place = place();
    advance(2);
    skipSpace();
    String name = match(WORD).orElseThrow(() -> expected("a function's name"));
    if (CONTROL_FLOW.contains(name)) {
      throw controlFlow("{{ " + name + " }}");
    }
    List<ConfigNode> arguments = new ArrayList<>();
    Map<String, ConfigNode.Entry> options = new LinkedHashMap<>();
    if (take("(")) {
      separated(
          ")",
          () -> {
            if (KEY.matcher(text).region(at, text.length()).lookingAt()) {
              addEntry(options, 0);
            } else {
              arguments.add(value(0));
            }
          });
    }
    if (!take("}}")) {
      throw expected("}}");
    }
    return new TemplateSegment.Call(
        name,
        arguments,
        new ConfigNode.Mapping(List.copyOf(options.values()), place),
        place,
        (int) (line - place.line()),
        quote);
  }

  private ConfigNode value(int depth) {
    skipSpace();
    FileLine place = place();
    if (depth > MAX_DEPTH) {
      throw new TidemarkException(
          ErrorCode.MALFORMED_TEMPLATE,
          "the call is past the limit of 16 levels of nesting",
          place,
          "flatten it");
    }
    if (take("[")) {
      List<ConfigNode> items = new ArrayList<>();
      separated("]", () -> items.add(value(depth + 1)));
      return new ConfigNode.Sequence(items, place);
    }
    if (take("{")) {
      Map<String, ConfigNode.Entry> entries = new LinkedHashMap<>();
      separated("}", () -> addEntry(entries, depth + 1));
      return new ConfigNode.Mapping(List.copyOf(entries.values()), place);
    }
    String scalar =
        string()
            .or(() -> match(NUMBER))
            .or(() -> match(FLAG))
            .orElseThrow(
                () -> expected("a quoted string, a number, true, false, a [list] or a { map }"));
    return new ConfigNode.Scalar(scalar, place);
  }

  private void addEntry(Map<String, ConfigNode.Entry> entries, int depth) {
    FileLine place = place();
    String key = string().or(() -> match(WORD)).orElseThrow(() -> expected("a key"));
    if (!take(":")) {
      throw expected("a colon after " + Problem.quote(key));
    }
    if (entries.containsKey(key)) {
      throw new TidemarkException(
          ErrorCode.MALFORMED_TEMPLATE,
          "the key " + Problem.quote(key) + " appears twice",
          place,
          "keep one");
    }
    entries.put(key, new ConfigNode.Entry(key, value(depth), place));
  }

  private void separated(String close, Runnable item) {
    while (!take(close)) {
      item.run();
      if (!take(",") && !text.startsWith(close, at)) {
        throw expected("a comma or " + close);
      }
    }
  }

  private Optional<String> string() {
    if (!text.startsWith("'", at) && !text.startsWith("\"", at)) {
      return Optional.empty();
    }
    char quote = text.charAt(at);
    StringBuilder value = new StringBuilder();
    for (int i = at + 1; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == quote) {
        advance(i + 1 - at);
        return Optional.of(value.toString());
      }
      int escape = c == '\\' && i + 1 < text.length() ? "\\'\"nrt".indexOf(text.charAt(i + 1)) : -1;
      value.append(escape < 0 ? c : "\\'\"\n\r\t".charAt(escape));
      i += escape < 0 ? 0 : 1;
    }
    throw expected("a closing " + quote);
  }

  private Optional<String> match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).useTransparentBounds(true).region(at, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    advance(matcher.end() - at);
    return Optional.of(matcher.group());
  }

  private boolean take(String token) {
    skipSpace();
    boolean found = text.startsWith(token, at);
    advance(found ? token.length() : 0);
    return found;
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      advance(1);
    }
  }

  private void advance(int count) {
    for (int end = at + count; at < end; at++) {
      line += text.charAt(at) == '\n' ? 1 : 0;
    }
  }

  private FileLine place() {
    return new FileLine(file, line);
  }

  private TidemarkException expected(String what) {
    return new TidemarkException(
        ErrorCode.MALFORMED_TEMPLATE,
        "malformed template call: expected " + what,
        place(),
        "write it as {{ name('argument', key: 'value') }}");
  }

  private TidemarkException controlFlow(String what) {
    return new TidemarkException(
        ErrorCode.NOT_SUPPORTED,
        "template control flow (" + what + ") is not supported",
        place(),
        "use CASE or WHERE in the SQL, with var() for what varies");
  }
}
