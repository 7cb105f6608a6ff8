package dev.tidemark.connectors.text;

import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.spi.problem.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds whether the numbers in one column of one file use a decimal point or a decimal comma. */
final class DecimalMarkInference extends AmbiguousValueInference {
  private final NumberParser parser;
  private final char delimiter;
  private final FormatChoice configured;
  private final boolean declared;

  /** Whether the delimiter and encoding are typical of countries that use a decimal comma. */
  private final boolean regional;

  private @Nullable ExampleValue ambiguousPoint;
  private @Nullable ExampleValue ambiguousComma;
  private @Nullable ExampleValue spaced;
  private @Nullable ExampleValue amount;
  private long amounts;
  private boolean codes;

  DecimalMarkInference(TextFile file, TextDialect dialect, NumberParser parser, boolean typed) {
    super(file, typed);
    this.parser = parser;
    CsvLayout layout = dialect.shape();
    delimiter = layout == null ? ',' : layout.delimiter();
    Optional<String> mark =
        file.isFromTidemark()
            ? Optional.of(".")
            : file.options().find(TextOptions.DECIMAL_SEPARATOR);
    FormatChoice choice = mark.equals(Optional.of(",")) ? FormatChoice.OTHER : FormatChoice.USUAL;
    configured = mark.isPresent() ? choice : FormatChoice.NONE;
    declared = !file.read().columns().isEmpty();
    regional = delimiter == ';' || (delimiter != ',' && !dialect.encoding().equals("UTF-8"));
    noteEvidence(configured);
  }

  @Override
  void read(RawRecord row, Form form, int from, int to) {
    if (form != Form.BARE && form != Form.NUMBER && !(form == Form.STRING && typed)) {
      return;
    }
    boolean asUsual = read(usual, row, form, from, to, false);
    if (asUsual && (form == Form.NUMBER || !parser.isPunctuated())) {
      other.add(parser);
      return;
    }
    boolean pointed = asUsual && parser.hasDecimalMark();
    boolean asOther = read(other, row, form, from, to, true);
    if (!asUsual && !asOther && !typed && CurrencyTextDetector.matches(row, from, to, parser)) {
      amounts++;
      amount = amount == null ? ExampleValue.of(file, row, from, to) : amount;
    }
    if (configured.isDecided() || !(asUsual || asOther)) {
      return;
    }
    if (!asOther) {
      noteEvidence(FormatChoice.USUAL);
    } else if (!asUsual) {
      // In a comma-separated file, "1,5" may be a list. In any file, 10.100.200 may be a code.
      if (typed || (delimiter != ',' && parser.hasDecimalMark())) {
        noteEvidence(FormatChoice.OTHER);
      }
    } else if (pointed && ambiguousPoint == null) {
      ambiguousPoint = ExampleValue.of(file, row, from, to);
    } else if (!pointed && ambiguousComma == null) {
      ambiguousComma = ExampleValue.of(file, row, from, to);
    }
  }

  private boolean read(
      TypeEvidence stats, RawRecord row, Form form, int from, int to, boolean comma) {
    boolean isNumber = parser.scan(row.data(), from, to, comma);
    boolean isCode = isNumber && !declared && parser.isCode(form);
    codes |= isCode;
    if (!isNumber || isCode || (!typed && parser.isOverlong())) {
      stats.addMisfit(file, row, from, to);
      return false;
    }
    if (parser.isSpaced() && spaced == null) {
      spaced = ExampleValue.of(file, row, from, to);
    }
    stats.add(parser);
    return true;
  }

  void append(DecimalMarkInference later, long lines) {
    appendCounts(later, lines);
    ambiguousPoint = ExampleValue.first(ambiguousPoint, later.ambiguousPoint, lines);
    ambiguousComma = ExampleValue.first(ambiguousComma, later.ambiguousComma, lines);
    spaced = ExampleValue.first(spaced, later.spaced, lines);
    codes |= later.codes;
    amount = ExampleValue.first(amount, later.amount, lines);
    amounts += later.amounts;
  }

  @Override
  long nearFits() {
    return super.nearFits() + amounts;
  }

  /** The first value like $12.50. */
  @Nullable ExampleValue amount() {
    return amount;
  }

  /** Whether a value is like 007. */
  boolean hasCodes() {
    return codes;
  }

  /** A value like 123 456, which may as well be a telephone number. */
  @Nullable ExampleValue spaced() {
    return spaced;
  }

  @Override
  String topic() {
    return "numbers" + delimiter;
  }

  /** 1.234 is ambiguous only in a regional file, or if other values show a decimal comma. */
  @Override
  @Nullable ExampleValue ambiguousValue(FormatChoice inFile) {
    if (ambiguousComma != null) {
      return ambiguousComma;
    }
    return regional || inFile == FormatChoice.OTHER || evidence() == FormatChoice.BOTH
        ? ambiguousPoint
        : null;
  }

  @Override
  boolean trusts(FormatChoice inFile) {
    return regional || ambiguousPoint == null || inFile != FormatChoice.OTHER;
  }

  @Override
  Problem ambiguityError(String column, ExampleValue example) {
    return example.ambiguous(
        column, "decimals or thousands", "set 'decimal_separator' to \".\" or \",\"");
  }
}
