package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.Problem;
import org.jspecify.annotations.Nullable;

/** Finds whether the dates in one column of one file have the day or the month first. */
final class DateOrderInference extends AmbiguousValueInference {
  private final TimestampParser stamp;
  private char separator = '-';
  private boolean hasOrder;
  private long dateLike;
  private @Nullable ExampleValue doubt;

  DateOrderInference(TextFile file, TimestampParser stamp, boolean typed) {
    super(file, typed);
    this.stamp = stamp;
  }

  @Override
  void read(RawRecord row, RawRecord.Form form, int from, int to) {
    boolean scanned = stamp.scan(row.data(), from, to);
    dateLike += scanned || stamp.lacksCentury() ? 1 : 0;
    // JSON comes from programs, which write dates in ISO format. Other strings are text.
    boolean isDate = scanned && (typed || form == RawRecord.Form.BARE || stamp.isStandard());
    boolean asUsual = count(usual, isDate && stamp.fits(false), row, from, to);
    boolean asOther = count(other, isDate && stamp.fits(true), row, from, to);
    if (isDate && stamp.dependsOnOrder()) {
      separator = stamp.separatorUsed();
      hasOrder = true;
      if (asUsual != asOther) {
        noteEvidence(asUsual ? FormatChoice.USUAL : FormatChoice.OTHER);
      } else if (doubt == null) {
        doubt = ExampleValue.of(file, row, from, to);
      }
    }
  }

  void append(DateOrderInference later, long lines) {
    appendCounts(later, lines);
    separator = later.hasOrder ? later.separator : separator;
    hasOrder |= later.hasOrder;
    dateLike += later.dateLike;
    doubt = ExampleValue.first(doubt, later.doubt, lines);
  }

  @Override
  long alike() {
    return dateLike;
  }

  private boolean count(TypeEvidence tally, boolean fits, RawRecord row, int from, int to) {
    if (fits) {
      tally.add(stamp);
    } else {
      tally.miss(file, row, from, to);
    }
    return fits;
  }

  @Override
  String topic() {
    return "dates" + separator;
  }

  @Override
  @Nullable ExampleValue doubt(FormatChoice inFile) {
    return doubt;
  }

  /** Dates with dots, such as 01.02.2024, have the day first in every country. */
  @Override
  FormatChoice custom() {
    return separator == '.' ? FormatChoice.USUAL : FormatChoice.NONE;
  }

  @Override
  Problem refuse(String column, ExampleValue example) {
    String fix = "set 'date_format' to dd/MM/yyyy or MM/dd/yyyy".replace('/', separator);
    return example.ambiguous(column, "the day or the month first", fix);
  }
}
