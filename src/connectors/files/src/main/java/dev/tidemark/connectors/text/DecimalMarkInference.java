package dev.tidemark.connectors.text;

import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.spi.problem.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds whether the numbers in one column of one file use a decimal point or a decimal comma. */
final class DecimalMarkInference extends AmbiguousValueInference {
  private final NumberParser numeral;
  private final char delimiter;
  private final FormatChoice given;
  private final boolean declared;

  /** Whether the delimiter and encoding are typical of countries that use a decimal comma. */
  private final boolean regional;

  private @Nullable ExampleValue pointDoubt;
  private @Nullable ExampleValue commaDoubt;
  private @Nullable ExampleValue spaced;
  private @Nullable ExampleValue amount;
  private long amounts;
  private boolean codes;

  DecimalMarkInference(TextFile file, TextDialect spelling, NumberParser numeral, boolean typed) {
    super(file, typed);
    this.numeral = numeral;
    CsvLayout shape = spelling.shape();
    delimiter = shape == null ? ',' : shape.delimiter();
    Optional<String> mark =
        file.isOwn() ? Optional.of(".") : file.options().find(TextOptions.DECIMAL_SEPARATOR);
    FormatChoice choice = mark.equals(Optional.of(",")) ? FormatChoice.OTHER : FormatChoice.USUAL;
    given = mark.isPresent() ? choice : FormatChoice.NONE;
    declared = !file.read().columns().isEmpty();
    regional = delimiter == ';' || (delimiter != ',' && !spelling.encoding().equals("UTF-8"));
    noteEvidence(given);
  }

  @Override
  void read(RawRecord row, Form form, int from, int to) {
    if (form != Form.BARE && form != Form.NUMBER && !(form == Form.STRING && typed)) {
      return;
    }
    boolean asUsual = read(usual, row, form, from, to, false);
    if (asUsual && (form == Form.NUMBER || !numeral.isPunctuated())) {
      other.add(numeral);
      return;
    }
    boolean pointed = asUsual && numeral.isMarked();
    boolean asOther = read(other, row, form, from, to, true);
    if (!asUsual && !asOther && !typed && CurrencyTextDetector.matches(row, from, to, numeral)) {
      amounts++;
      amount = amount == null ? ExampleValue.of(file, row, from, to) : amount;
    }
    if (given.isSettled() || !(asUsual || asOther)) {
      return;
    }
    if (!asOther) {
      noteEvidence(FormatChoice.USUAL);
    } else if (!asUsual) {
      // In a comma-separated file, "1,5" may be a list. In any file, 10.100.200 may be a code.
      if (typed || (delimiter != ',' && numeral.isMarked())) {
        noteEvidence(FormatChoice.OTHER);
      }
    } else if (pointed && pointDoubt == null) {
      pointDoubt = ExampleValue.of(file, row, from, to);
    } else if (!pointed && commaDoubt == null) {
      commaDoubt = ExampleValue.of(file, row, from, to);
    }
  }

  private boolean read(
      TypeEvidence tally, RawRecord row, Form form, int from, int to, boolean comma) {
    boolean isNumber = numeral.scan(row.data(), from, to, comma);
    boolean isCode = isNumber && !declared && numeral.isCode(form);
    codes |= isCode;
    if (!isNumber || isCode || (!typed && numeral.isOverlong())) {
      tally.miss(file, row, from, to);
      return false;
    }
    if (numeral.isSpaced() && spaced == null) {
      spaced = ExampleValue.of(file, row, from, to);
    }
    tally.add(numeral);
    return true;
  }

  void append(DecimalMarkInference later, long lines) {
    appendCounts(later, lines);
    pointDoubt = ExampleValue.first(pointDoubt, later.pointDoubt, lines);
    commaDoubt = ExampleValue.first(commaDoubt, later.commaDoubt, lines);
    spaced = ExampleValue.first(spaced, later.spaced, lines);
    codes |= later.codes;
    amount = ExampleValue.first(amount, later.amount, lines);
    amounts += later.amounts;
  }

  @Override
  long alike() {
    return super.alike() + amounts;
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
  @Nullable ExampleValue doubt(FormatChoice inFile) {
    if (commaDoubt != null) {
      return commaDoubt;
    }
    return regional || inFile == FormatChoice.OTHER || evidence() == FormatChoice.BOTH
        ? pointDoubt
        : null;
  }

  @Override
  boolean trusts(FormatChoice inFile) {
    return regional || pointDoubt == null || inFile != FormatChoice.OTHER;
  }

  @Override
  Problem refuse(String column, ExampleValue doubt) {
    return doubt.ambiguous(
        column, "decimals or thousands", "set 'decimal_separator' to \".\" or \",\"");
  }
}
