package dev.tidemark.connectors.text;

import dev.tidemark.connectors.text.RawRecord.Form;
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
