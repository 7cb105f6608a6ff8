package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.Currency;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognises a number that a spreadsheet has formatted as money or as a percentage, such as $12.50,
 * 12,50 EUR, 15% or (20.25). Such a value is never converted. It only leads to a warning.
 */
final class CurrencyTextDetector {
  private static final int LONGEST = 48;
  private static final String UNIT = "([A-Z]{0,3}\\p{Sc}|[A-Z]{3}|%|kr\\.?|zł|Kč)?";
  private static final Pattern AMOUNT =
      Pattern.compile(
          "[-+(\u2212]?" + UNIT + "\\h*+[-(\u2212]?(\\d(?:.*\\d)?)[-)]?\\h*+" + UNIT + "[-)]?");

  /** A holder, so that the codes load only when a number has three capital letters beside it. */
  private static final class CurrencyCodes {
    static final Set<String> ALL =
        Currency.getAvailableCurrencies().stream()
            .map(Currency::getCurrencyCode)
            .collect(toUnmodifiableSet());
  }

  private CurrencyTextDetector() {}

  /** Returns whether a field that is not a plain number is a formatted amount. */
  static boolean matches(RawRecord row, int from, int to, NumberParser parser) {
    if (to - from > LONGEST) {
      return false;
    }
    String text = row.text(from, to);
    Matcher amount = AMOUNT.matcher(text);
    if (!amount.matches()) {
      return false;
    }
    String unit = amount.group(1) == null ? amount.group(3) : amount.group(1);
    boolean isFormatted =
        unit == null
            ? (text.startsWith("(") && text.endsWith(")")) || text.endsWith("-")
            : !unit.matches("[A-Z]{3}")
                || (CurrencyCodes.ALL.contains(unit) && !text.contains(unit + "-"));
    return isFormatted && parser.isNumber(amount.group(2).getBytes(UTF_8));
  }
}
