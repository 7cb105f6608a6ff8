package dev.tidemark.connectors.text;

import dev.tidemark.core.batch.Times;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.Shape;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The settings of CSV and JSON files. */
public final class TextOptions {
  private static final Shape<String> PATTERN =
      Shape.scalar(
          "a pattern such as dd/MM/yyyy or %d/%m/%Y",
          text ->
              Optional.of(fromStrftime(text))
                  .filter(pattern -> !pattern.contains("%") && Times.format(pattern).isPresent()));

  public static final Option<Character> DELIMITER =
      Option.of(
          "delimiter",
          Shape.CHARACTER,
          "CSV: what parts the fields. Detected when reading; a comma when writing.");
  public static final Option<Character> QUOTE =
      Option.of("quote", Shape.CHARACTER, "CSV: what encloses a field.").orElse('"');
  public static final Option<Boolean> HEADER =
      Option.of("header", Shape.FLAG, "CSV: whether the first line names the columns.")
          .orElse(true);
  public static final Option<String> NULL_STRING =
      Option.of(
              "null_string", Shape.TEXT, "CSV: the unquoted text that means NULL. Empty if absent.")
          .orElse("");
  public static final Option<String> ENCODING =
      Option.of(
          "encoding",
          Shape.scalar("a character set such as windows-1252", TextOptions::charset),
          "CSV and JSON: UTF-8 if absent, unless the file has a byte order mark.");
  public static final Option<String> LAYOUT =
      Option.of(
          "layout",
          Shape.oneOf("ndjson", "array"),
          "JSON: one object a line, or one array of objects. Detected when reading; `ndjson` when"
              + " writing.");
  public static final Option<String> DATE_FORMAT =
      Option.of("date_format", PATTERN, "CSV and JSON: how dates are written, if not in ISO form.");
  public static final Option<String> TIMESTAMP_FORMAT =
      Option.of(
          "timestamp_format",
          PATTERN,
          "CSV and JSON: how timestamps are written, if not in ISO form.");
  public static final Option<Boolean> ESCAPE_FORMULAS =
      Option.of(
              "escape_formulas",
              Shape.FLAG,
              "CSV: puts `'` before text that a spreadsheet would run.")
          .orElse(false);

  static final Option<String> ON_BAD_ROW =
      Option.of(
              "on_bad_row", Shape.oneOf("fail"), "A bad row fails the run with its file and line.")
          .orElse("fail")
          .later("reject");

  public static final List<Option<?>> READ =
      List.of(
          LAYOUT,
          DELIMITER,
          HEADER,
          ENCODING,
          QUOTE,
          NULL_STRING,
          DATE_FORMAT,
          TIMESTAMP_FORMAT,
          ON_BAD_ROW);
  public static final List<Option<?>> WRITE =
      List.of(LAYOUT, DELIMITER, HEADER, QUOTE, NULL_STRING, ESCAPE_FORMULAS);

  private static final Map<Character, String> STRFTIME =
      Map.ofEntries(
          Map.entry('Y', "uuuu"),
          Map.entry('y', "uu"),
          Map.entry('m', "M"),
          Map.entry('d', "d"),
          Map.entry('b', "MMM"),
          Map.entry('B', "MMMM"),
          Map.entry('H', "H"),
          Map.entry('I', "h"),
          Map.entry('M', "mm"),
          Map.entry('S', "ss"),
          Map.entry('f', "SSSSSS"),
          Map.entry('g', "SSS"),
          Map.entry('p', "a"),
          Map.entry('z', "[XXX][XX][X]"));

  private TextOptions() {}

  /**
   * Refuses those of {@link #READ} and {@link #WRITE} that do not go with a format or each other.
   */
  public static void check(String format, Options options) {
    if (!format.equals("json")) {
      options.refuse("to 'format: json'", LAYOUT);
    }
    if (!format.endsWith("sv")) {
      options.refuse(
          "to 'format: csv' and 'tsv'", DELIMITER, HEADER, QUOTE, NULL_STRING, ESCAPE_FORMULAS);
    }
    if (format.equals("parquet")) {
      options.refuse("to text files", ENCODING, DATE_FORMAT, TIMESTAMP_FORMAT);
    }
    char quote = options.get(QUOTE);
    if (options.find(DELIMITER).map(delimiter -> delimiter == quote).orElse(false)
        || ",;\t|#".indexOf(quote) >= 0) {
      throw new TidemarkException(
          Code.CONFLICT,
          Problem.show(String.valueOf(quote)) + " cannot be the quote",
          options.placeOf(QUOTE),
          "use a character that is not a delimiter");
    }
  }

  /** Turns a pattern with percent signs into one for {@code java.time}. */
  private static String fromStrftime(String pattern) {
    if (!pattern.contains("%")) {
      return pattern;
    }
    return Pattern.compile("%-?(.)|[A-Za-z]+")
        .matcher(pattern)
        .replaceAll(
            match -> {
              if (match.group(1) == null) {
                return "'" + match.group() + "'";
              }
              String letters = STRFTIME.getOrDefault(match.group(1).charAt(0), "%");
              // A number that touches another needs a fixed width.
              boolean touches =
                  pattern.startsWith("%", match.end())
                      || (match.start() > 1 && pattern.charAt(match.start() - 2) == '%');
              return touches && letters.matches("[MdHh]") ? letters + letters : letters;
            });
  }

  private static Optional<String> charset(String name) {
    try {
      return Optional.of(Charset.forName(name.replaceFirst("(?i)^latin-1$", "latin1")).name());
    } catch (IllegalArgumentException unknown) {
      return Optional.empty();
    }
  }
}
