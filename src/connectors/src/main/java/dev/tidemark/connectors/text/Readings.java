package dev.tidemark.connectors.text;

import dev.tidemark.core.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of one file, in each of the two ways that they could be read. Values
 * that fit only one way are the evidence for it.
 */
abstract class Readings {
  private static final int PATIENCE = 100;

  final Tally usual = new Tally();
  final Tally other = new Tally();
  final TextFile file;

  /** Whether the column's type is fixed, so that a value which does not fit is a bad row. */
  final boolean typed;

  private long values;
  private Choice evidence = Choice.NONE;
  private Choice firstEvidence = Choice.USUAL;

  Readings(TextFile file, boolean typed) {
    this.file = file;
    this.typed = typed;
  }

  /** Takes a value that is not blank. Once the column is plainly text, it costs nothing. */
  final void add(Row row, Row.Form form, int from, int to) {
    if (typed || values < PATIENCE || 2 * alike() > values) {
      read(row, form, from, to);
    }
    values++;
  }

  abstract void read(Row row, Row.Form form, int from, int to);

  final void appendCounts(Readings later, long lines) {
    usual.append(later.usual, lines);
    other.append(later.other, lines);
    values += later.values;
    if (later.evidence != Choice.NONE) {
      noteEvidence(later.firstEvidence);
      noteEvidence(later.evidence);
    }
  }

  /** What columns must have in common for one to be evidence for another. */
  abstract String topic();

  /** A value that means two things, given what the file's evidence is for. */
  abstract @Nullable Example doubt(Choice inFile);

  /** The error for a doubt that nothing settles. */
  abstract Problem refuse(String column, Example doubt);

  /** Whether the file's evidence is enough to read a doubtful value by. */
  boolean trusts(Choice inFile) {
    return true;
  }

  /** What to take when there is no evidence anywhere. */
  Choice custom() {
    return Choice.NONE;
  }

  final void noteEvidence(Choice choice) {
    firstEvidence = evidence == Choice.NONE ? choice : firstEvidence;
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
  final Choice evidence() {
    return typed || fitting() == values ? evidence : Choice.NONE;
  }

  /** How to read a column that has no doubtful value. */
  final Choice likeliest(Choice inFile) {
    if (evidence == Choice.NONE) {
      return inFile.isSettled() ? inFile : Choice.USUAL;
    }
    if (evidence.isSettled() || usual.count() == other.count()) {
      return firstEvidence;
    }
    return usual.count() > other.count() ? Choice.USUAL : Choice.OTHER;
  }

  /** For a choice that is not settled, the reading that fits more. */
  final Tally tally(Choice choice) {
    boolean isOther = choice.isSettled() ? choice == Choice.OTHER : other.count() > usual.count();
    return isOther ? other : usual;
  }
}
