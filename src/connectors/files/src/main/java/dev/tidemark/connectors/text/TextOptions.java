package dev.tidemark.connectors.text;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Declares and validates the options for CSV and JSON files. */
public final class TextOptions {
  private static final OptionType<String> PATTERN =
      OptionType.scalar(
          "a pattern such as dd/MM/yyyy or %d/%m/%Y",
          text ->
              Optional.of(fromStrftime(text))
                  .filter(
                      pattern -> !pattern.contains("%") && DateTimes.format(pattern).isPresent()));

  public static final Option<Character> DELIMITER =
      Option.of(
          "delimiter",
          OptionType.CHARACTER,
          "CSV: the field separator. Detected when reading; a comma when writing.");
  public static final Option<Character> QUOTE =
      Option.of("quote", OptionType.CHARACTER, "CSV: what encloses a field.").orElse('"');
  public static final Option<Boolean> HEADER =
      Option.of("header", OptionType.FLAG, "CSV: whether the first line names the columns.")
          .orElse(true);
  public static final Option<String> NULL_STRING =
      Option.of(
              "null_string",
              OptionType.TEXT,
              "CSV: the unquoted text that means NULL. Empty if absent.")
          .orElse("");
  public static final Option<String> ENCODING =
      Option.of(
          "encoding",
          OptionType.scalar("a character set such as windows-1252", TextOptions::charset),
          "CSV and JSON: for files with no byte order mark. If absent: UTF-8, UTF-16, or else"
              + " Windows-1252 with a warning.");
  public static final Option<String> LAYOUT =
      Option.of(
          "layout",
          OptionType.oneOf("ndjson", "array"),
          "JSON: one object a line, or one array of objects. Detected when reading; `ndjson` when"
              + " writing.");
  public static final Option<String> DATE_FORMAT =
      Option.of(
          "date_format",
          PATTERN,
          "CSV and JSON: how dates are written. It also settles the order of day and month in"
              + " timestamps.");
  public static final Option<String> TIMESTAMP_FORMAT =
      Option.of(
          "timestamp_format",
          PATTERN,
          "CSV and JSON: how timestamps are written, if not in ISO form.");
  public static final Option<Boolean> ESCAPE_FORMULAS =
      Option.of(
              "escape_formulas",
              OptionType.FLAG,
              "CSV: puts `'` before text that a spreadsheet would run.")
          .orElse(false);

  static final Option<String> DECIMAL_SEPARATOR =
      Option.of(
          "decimal_separator",
          OptionType.scalar(
              "\".\" or \",\"", text -> Optional.of(text).filter(Set.of(".", ",")::contains)),
          "CSV and JSON strings: the decimal mark; the other one may separate thousands. Detected"
              + " if absent.");
  static final Option<Integer> SKIP_ROWS =
      Option.of(
          "skip_rows",
          OptionType.number(0, 1_000_000),
          "CSV: how many lines are above the header. Detected if absent.");
  static final Option<Integer> SKIP_FOOTER =
      Option.of(
          "skip_footer",
          OptionType.number(0, 10_000),
          "CSV: how many rows at the end are not data, not counting blank ones. If absent, a row of"
              + " totals is an error.");
  static final Option<Boolean> SKIP_BLANK_ROWS =
      Option.of(
          "skip_blank_rows",
          OptionType.FLAG,
          "CSV: whether a row of empty fields is passed over, or is a row of NULLs. If absent it is"
              + " passed over, unless the file has one column or Tidemark wrote it.");
  static final Option<String> ON_BAD_ROW =
      Option.of(
              "on_bad_row",
              OptionType.oneOf("fail", "reject"),
              "CSV and JSON: `reject` saves and counts a bad row, and loads the others.")
          .orElse("fail");
  static final Option<String> REJECT_PATH =
      Option.of(
          "reject_path",
          OptionType.NAME,
          "The connection's folder in which bad rows are saved. The project's `.tidemark/rejects/`"
              + " if absent.");

  /** The suffix of the files that hold rejected rows. */
  public static final String REJECTS_SUFFIX = ".rejects";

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
          DECIMAL_SEPARATOR,
          SKIP_ROWS,
          SKIP_FOOTER,
          SKIP_BLANK_ROWS,
          ON_BAD_ROW,
          REJECT_PATH);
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

  /** Refuses options that do not apply to the format, or that conflict with each other. */
  public static void check(String format, Options options) {
    if (!format.equals("json")) {
      options.refuse("to 'format: json'", LAYOUT);
    }
    if (!format.endsWith("sv")) {
      options.refuse(
          "to 'format: csv' and 'tsv'",
          DELIMITER,
          HEADER,
          QUOTE,
          NULL_STRING,
          ESCAPE_FORMULAS,
          SKIP_ROWS,
          SKIP_FOOTER,
          SKIP_BLANK_ROWS);
    }
    if (format.equals("parquet")) {
      options.refuse("to text files", ENCODING, DATE_FORMAT, TIMESTAMP_FORMAT, DECIMAL_SEPARATOR);
      if (rejects(options)) {
        options.refuse("to text files", ON_BAD_ROW);
      }
    }
    if (!rejects(options)) {
      options.refuse("with 'on_bad_row: reject'", REJECT_PATH);
    }
    char quote = options.get(QUOTE);
    if (options.find(DELIMITER).map(delimiter -> delimiter == quote).orElse(false)
        || ",;\t|# ".indexOf(quote) >= 0
        || quote > '~'
        || quote == 0) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          Problem.quote(String.valueOf(quote)) + " cannot be the quote",
          options.placeOf(QUOTE),
          "use an ASCII character that is not a delimiter");
    }
  }

  /** Whether bad rows would be saved inside the project, which a remote worker does not share. */
  public static boolean rejectsStayOnWorker(Options options) {
    return rejects(options) && !options.has(REJECT_PATH);
  }

  static boolean rejects(Options options) {
    return options.get(ON_BAD_ROW).equals("reject");
  }

  /** Returns the configured timestamp and date patterns. */
  static List<String> patterns(Options options) {
    return Stream.of(TIMESTAMP_FORMAT, DATE_FORMAT)
        .flatMap(option -> options.find(option).stream())
        .toList();
  }

  /** Converts a strftime pattern such as %d/%m/%Y to a {@code java.time} pattern. */
  private static String fromStrftime(String pattern) {
    if (!pattern.contains("%")) {
      return pattern;
    }
    Matcher tokens = Pattern.compile("%-?(.)|[A-Za-z]+").matcher(pattern);
    return tokens.replaceAll(
        match -> {
          if (match.group(1) == null) {
            return "'" + match.group() + "'";
          }
          String letters = STRFTIME.getOrDefault(match.group(1).charAt(0), "%");
          // A number with no separator next to it needs a fixed width.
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
