package dev.tidemark.connectors.text;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.connectors.text.ValueShapes.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects statistics about the values of one column in one file. */
final class FileColumnProfile {
  private final String name;
  private final Set<Form> forms = EnumSet.noneOf(Form.class);
  private final @Nullable DecimalMarkInference numbers;
  private final @Nullable DateOrderInference dates;
  private @Nullable ValueShapes shapes;
  private long values;
  private long booleans;

  /** An inference is null if the column's known type rules it out. */
  FileColumnProfile(
      String name, @Nullable DecimalMarkInference numbers, @Nullable DateOrderInference dates) {
    this.name = name;
    this.numbers = numbers;
    this.dates = dates;
  }

  void add(RawRecord row, int field) {
    Form form = row.form(field);
    if (form == Form.NULL || (numbers == null && dates == null)) {
      return;
    }
    int from = row.skipSpace(row.start(field), row.end(field));
    int to = row.trimSpace(from, row.end(field));
    if (from == to && form == Form.BARE) {
      return;
    }
    forms.add(form);
    if (booleans == values++
        && (row.equalsWord(from, to, "true") || row.equalsWord(from, to, "false"))) {
      booleans++;
    }
    if (numbers != null) {
      numbers.add(row, form, from, to);
    }
    if (dates != null) {
      dates.add(row, form, from, to);
    }
  }

  /** Does the same for one column of a block. */
  void addAll(CsvBlock block, int column) {
    int end = numbers == null && dates == null ? 0 : block.rows * block.columns;
    for (int field = column; field < end; field += block.columns) {
      Kind kind = settledKind();
      field = kind == null ? field : countKnownShapes(kind, block, field);
      if (field < end && block.lengths[field] > 0) {
        AmbiguousValueInference parsing = kind == Kind.NUMBERS ? numbers : dates;
        long others = parsing == null ? 0 : parsing.other.count();
        add(block.asRecord(field), 0);
        if (kind != null) {
          int from = block.starts[field];
          shapes()
              .remember(
                  shapes().of(kind, block.data, from, from + block.lengths[field]),
                  parsing != null && parsing.other.count() > others);
        }
      }
    }
  }

  /** Null unless at most one inference still parses values, and will go on doing so. */
  private @Nullable Kind settledKind() {
    boolean parsesNumbers = numbers != null && numbers.isParsing();
    boolean parsesDates = dates != null && dates.isParsing();
    if (booleans == values || (parsesNumbers && parsesDates)) {
      return null;
    } else if (parsesNumbers) {
      return requireNonNull(numbers).isSettled() ? Kind.NUMBERS : null;
    } else if (parsesDates) {
      return requireNonNull(dates).isSettled() ? Kind.DATES : null;
    }
    return Kind.TEXT;
  }

  /** Counts the values from a field on, and returns the first field that must be examined. */
  private int countKnownShapes(Kind kind, CsvBlock block, int first) {
    ValueShapes known = shapes();
    int count = 0;
    int others = 0;
    int field = first;
    for (int end = block.rows * block.columns; field < end; field += block.columns) {
      int length = block.lengths[field];
      if (length > 0) {
        int shape = known.of(kind, block.data, block.starts[field], block.starts[field] + length);
        if (!known.isKnown(shape)) {
          break;
        }
        count++;
        others += known.fitsOtherFormat(shape) ? 1 : 0;
      }
    }
    values += count;
    if (numbers != null) {
      numbers.addRepeats(count, others);
    }
    if (dates != null) {
      dates.addRepeats(count, others);
    }
    return field;
  }

  private ValueShapes shapes() {
    if (shapes == null) {
      shapes = new ValueShapes();
    }
    return shapes;
  }

  /** Adds the same column from the next range of the file; see {@link FileProfiler#append}. */
  void append(FileColumnProfile later, long lines) {
    forms.addAll(later.forms);
    values += later.values;
    booleans += later.booleans;
    if (numbers != null && later.numbers != null) {
      numbers.append(later.numbers, lines);
    }
    if (dates != null && later.dates != null) {
      dates.append(later.dates, lines);
    }
  }

  String name() {
    return name;
  }

  Set<Form> forms() {
    return forms;
  }

  /** Returns how many values are neither NULL nor blank. */
  long values() {
    return values;
  }

  boolean isBoolean() {
    return booleans == values;
  }

  List<AmbiguousValueInference> inferences() {
    return Stream.<@Nullable AmbiguousValueInference>of(numbers, dates)
        .flatMap(Stream::ofNullable)
        .toList();
  }
}
