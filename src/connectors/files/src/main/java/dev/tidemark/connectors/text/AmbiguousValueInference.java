package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of one file, in each of the two ways that they could be read. Values
 * that fit only one way are the evidence for it.
 */
abstract class AmbiguousValueInference {
  private static final int PATIENCE = 100;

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

  /** Takes a value that is not blank. Once the column is plainly text, it costs nothing. */
  final void add(RawRecord row, RawRecord.Form form, int from, int to) {
    if (typed || values < PATIENCE || 2 * alike() > values) {
      read(row, form, from, to);
    }
    values++;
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

  /** What columns must have in common for one to be evidence for another. */
  abstract String topic();

  /** Returns the key under which state remembers this evidence for a column. */
  final String stateKey(ColumnProfile column) {
    return topic() + column.name();
  }

  /** A value that means two things, given what the file's evidence is for. */
  abstract @Nullable ExampleValue doubt(FormatChoice inFile);

  /** The error for a doubt that nothing settles. */
  abstract Problem refuse(String column, ExampleValue doubt);

  /** Whether the file's evidence is enough to read a doubtful value by. */
  boolean trusts(FormatChoice inFile) {
    return true;
  }

  /** What to take when there is no evidence anywhere. */
  FormatChoice custom() {
    return FormatChoice.NONE;
  }

  final void noteEvidence(FormatChoice choice) {
    firstEvidence = evidence == FormatChoice.NONE ? choice : firstEvidence;
    evidence = evidence.and(choice);
  }

  /** How many values fit a reading, or would with the help of an option. */
  long alike() {
    return fitting();
  }

  private long fitting() {
    return Math.max(usual.count(), other.count());
  }

  /** A column of text is evidence of nothing. */
  final FormatChoice evidence() {
    return typed || fitting() == values ? evidence : FormatChoice.NONE;
  }

  /** How to read a column that has no doubtful value. */
  final FormatChoice likeliest(FormatChoice inFile) {
    if (evidence == FormatChoice.NONE) {
      return inFile.isSettled() ? inFile : FormatChoice.USUAL;
    }
    if (evidence.isSettled() || usual.count() == other.count()) {
      return firstEvidence;
    }
    return usual.count() > other.count() ? FormatChoice.USUAL : FormatChoice.OTHER;
  }

  /** For a choice that is not settled, the reading that fits more. */
  final TypeEvidence tally(FormatChoice choice) {
    boolean isOther =
        choice.isSettled() ? choice == FormatChoice.OTHER : other.count() > usual.count();
    return isOther ? other : usual;
  }
}
