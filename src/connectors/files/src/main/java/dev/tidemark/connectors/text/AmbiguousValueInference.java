package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * Parses one column of one file in both of two possible formats, such as day first and month first.
 * A value that fits only one format is evidence for that format.
 */
abstract class AmbiguousValueInference {
  private static final int MIN_VALUES_PARSED = 100;

  final TypeEvidence usual = new TypeEvidence();
  final TypeEvidence other = new TypeEvidence();
  final TextFile file;

  /** Whether the column's type is fixed, so that a value which does not fit is a bad row. */
  final boolean typed;

  private long values;
  private FormatChoice evidence = FormatChoice.NONE;
  private FormatChoice firstEvidence = FormatChoice.USUAL;

  AmbiguousValueInference(TextFile file, boolean typed) {
    this.file = file;
    this.typed = typed;
  }

  /** Adds a value that is not blank. Parsing stops once the column is clearly text. */
  final void add(RawRecord row, RawRecord.Form form, int from, int to) {
    if (isParsing()) {
      read(row, form, from, to);
    }
    values++;
  }

  final boolean isParsing() {
    return typed || values < MIN_VALUES_PARSED || 2 * nearFits() > values;
  }

  /** Whether parsing would go on after any number of values that fit the usual format. */
  boolean isSettled() {
    return typed || 2 * usual.count() > values;
  }

  /**
   * Adds values of a shape that was seen before. If they are parsed, all fit the usual format, and
   * {@code fitOther} of them fit the other.
   */
  void addRepeats(int count, int fitOther) {
    if (isParsing()) {
      usual.addRepeats(count);
      other.addRepeats(fitOther);
    }
    values += count;
  }

  abstract void read(RawRecord row, RawRecord.Form form, int from, int to);

  final void appendCounts(AmbiguousValueInference later, long lines) {
    usual.append(later.usual, lines);
    other.append(later.other, lines);
    values += later.values;
    if (later.evidence != FormatChoice.NONE) {
      noteEvidence(later.firstEvidence);
      noteEvidence(later.evidence);
    }
  }

  /** Returns a name that is equal for columns that can be evidence for each other. */
  abstract String topic();

  /** Returns the key under which state remembers this evidence for a column. */
  final String stateKey(ColumnProfile column) {
    return topic() + column.name();
  }

  /** Returns a value with two possible meanings, given the evidence of the whole file. */
  abstract @Nullable ExampleValue ambiguousValue(FormatChoice inFile);

  /** Returns the error for an ambiguous value when no evidence decides its format. */
  abstract Problem ambiguityError(String column, ExampleValue example);

  /** Returns whether the file's evidence is enough to decide an ambiguous value. */
  boolean trusts(FormatChoice inFile) {
    return true;
  }

  /** Returns the format to assume when there is no evidence at all. */
  FormatChoice conventionalChoice() {
    return FormatChoice.NONE;
  }

  final void noteEvidence(FormatChoice choice) {
    firstEvidence = evidence == FormatChoice.NONE ? choice : firstEvidence;
    evidence = evidence.and(choice);
  }

  /** Returns how many values fit a format, or would fit if an option were set. */
  long nearFits() {
    return fitting();
  }

  private long fitting() {
    return Math.max(usual.count(), other.count());
  }

  /** Returns the format that the values show. A text column gives no evidence. */
  final FormatChoice evidence() {
    return typed || fitting() == values ? evidence : FormatChoice.NONE;
  }

  /** Returns the format for a column that has no ambiguous value. */
  final FormatChoice likeliest(FormatChoice inFile) {
    if (evidence == FormatChoice.NONE) {
      return inFile.isDecided() ? inFile : FormatChoice.USUAL;
    }
    if (evidence.isDecided() || usual.count() == other.count()) {
      return firstEvidence;
    }
    return usual.count() > other.count() ? FormatChoice.USUAL : FormatChoice.OTHER;
  }

  /** Returns the statistics for a format. If undecided, uses the one that fits more values. */
  final TypeEvidence statistics(FormatChoice choice) {
    boolean isOther =
        choice.isDecided() ? choice == FormatChoice.OTHER : other.count() > usual.count();
    return isOther ? other : usual;
  }
}
