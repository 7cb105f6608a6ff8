package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.Problem;
import org.jspecify.annotations.Nullable;

/** Finds whether the dates in one column of one file have the day or the month first. */
final class DateOrderInference extends AmbiguousValueInference {
  private final TimestampParser parser;
  private char separator = '-';
  private boolean hasOrder;
  private long dateLike;
  private @Nullable ExampleValue firstAmbiguous;

  DateOrderInference(TextFile file, TimestampParser parser, boolean typed) {
    super(file, typed);
    this.parser = parser;
  }

  @Override
  void read(RawRecord row, RawRecord.Form form, int from, int to) {
    boolean scanned = parser.scan(row.data(), from, to);
    dateLike += scanned || parser.lacksCentury() ? 1 : 0;
    // JSON comes from programs, which write dates in ISO format. Other strings are text.
    boolean isDate = scanned && (typed || form == RawRecord.Form.BARE || parser.isStandard());
    boolean asUsual = count(usual, isDate && parser.fits(false), row, from, to);
    boolean asOther = count(other, isDate && parser.fits(true), row, from, to);
    if (isDate && parser.dependsOnOrder()) {
      separator = parser.separatorUsed();
      hasOrder = true;
      if (asUsual != asOther) {
        noteEvidence(asUsual ? FormatChoice.USUAL : FormatChoice.OTHER);
      } else if (firstAmbiguous == null) {
        firstAmbiguous = ExampleValue.of(file, row, from, to);
      }
    }
  }

  /** A pattern could give a date in ISO format another meaning. */
  @Override
  boolean isSettled() {
    return super.isSettled() && !parser.hasPatterns();
  }

  @Override
  void addRepeats(int count, int fitOther) {
    int parsed = isParsing() ? count : 0;
    super.addRepeats(count, fitOther);
    dateLike += parsed;
  }

  void append(DateOrderInference later, long lines) {
    appendCounts(later, lines);
    separator = later.hasOrder ? later.separator : separator;
    hasOrder |= later.hasOrder;
    dateLike += later.dateLike;
    firstAmbiguous = ExampleValue.first(firstAmbiguous, later.firstAmbiguous, lines);
  }

  @Override
  long nearFits() {
    return dateLike;
  }

  private boolean count(TypeEvidence statistics, boolean fits, RawRecord row, int from, int to) {
    if (fits) {
      statistics.add(parser);
    } else {
      statistics.addMisfit(file, row, from, to);
    }
    return fits;
  }

  @Override
  String topic() {
    return "dates" + separator;
  }

  @Override
  @Nullable ExampleValue ambiguousValue(FormatChoice inFile) {
    return firstAmbiguous;
  }

  /** Dates with dots, such as 01.02.2024, have the day first in every country. */
  @Override
  FormatChoice conventionalChoice() {
    return separator == '.' ? FormatChoice.USUAL : FormatChoice.NONE;
  }

  @Override
  Problem ambiguityError(String column, ExampleValue example) {
    String fix = "set 'date_format' to dd/MM/yyyy or MM/dd/yyyy".replace('/', separator);
    return example.ambiguous(column, "the day or the month first", fix);
  }
}
