package dev.tidemark.cli.report;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A piece of HTML. Any value that is put into it is escaped, unless that value is HTML too. */
record Html(String markup) {
  static final Html NONE = new Html("");

  private static final Pattern GAP = Pattern.compile("\\{}");

  /** Fills each {@code {}} of a template, which is never data, with the next value. */
  static Html of(String template, Object... values) {
    Iterator<Object> next = Arrays.asList(values).iterator();
    return new Html(
        GAP.matcher(template)
            .replaceAll(
                gap -> {
                  Object value = next.next();
                  return Matcher.quoteReplacement(
                      value instanceof Html html ? html.markup : escape(value.toString()));
                }));
  }

  static Html join(Stream<Html> parts) {
    return new Html(parts.map(Html::markup).collect(joining("\n")));
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;")
        .replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "\uFFFD");
  }
}
