package dev.tidemark.connectors.text;

import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeWidening;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Combines the statistics of one column over all files, and chooses the column's type. */
final class ColumnProfile {
  private final String name;
  private final Set<Form> forms = EnumSet.noneOf(Form.class);
  private final TypeEvidence numbers = new TypeEvidence();
  private final TypeEvidence moments = new TypeEvidence();
  private long values;
  private boolean booleans = true;
  private boolean codes;

  private long numberLike;
  private long dateLike;

  private @Nullable ExampleValue spaced;
  private @Nullable ExampleValue amount;
  private @Nullable Problem numberDoubt;
  private @Nullable Problem dateDoubt;

  ColumnProfile(String name) {
    this.name = name;
  }

  String name() {
    return name;
  }

  void add(FileColumnProfile column) {
    forms.addAll(column.forms());
    values += column.values();
    booleans &= column.isBoolean();
  }

  /** Adds one file's values. If their format is undecided, {@code ambiguous} shows why. */
  void add(AmbiguousValueInference readings, FormatChoice choice, @Nullable ExampleValue doubt) {
    Problem refusal = doubt == null || choice.isSettled() ? null : readings.refuse(name, doubt);
    if (readings instanceof DecimalMarkInference read) {
      numbers.append(read.tally(choice), 0);
      numberLike += read.alike();
      codes |= read.hasCodes();
      spaced = spaced == null ? read.spaced() : spaced;
      amount = amount == null ? read.amount() : amount;
      numberDoubt = numberDoubt == null ? refusal : numberDoubt;
    } else {
      moments.append(readings.tally(choice), 0);
      dateLike += readings.alike();
      dateDoubt = dateDoubt == null ? refusal : dateDoubt;
    }
  }

  /** Returns the type for a new, undeclared column. It is text if no other type is exact. */
  DataType inferred() {
    if (forms.stream().filter(form -> form != Form.BARE).count() > 1
        || forms.contains(Form.NESTED)) {
      return DataType.of(TypeKind.JSON);
    }
    if (values == 0) {
      return DataType.TEXT;
    }
    if (booleans && !forms.contains(Form.STRING)) {
      return DataType.of(TypeKind.BOOLEAN);
    }
    if (moments.count() == values) {
      return moments.momentType().orElse(DataType.TEXT);
    }
    return numbers.count() == values && (spaced == null || numbers.isMarked())
        ? numbers.numberType()
        : DataType.TEXT;
  }

  /** Returns the type from earlier runs, widened only if the new values need that. */
  DataType from(DataType known) {
    if (isNumber(known)) {
      return numbers.numberTypeFrom(known);
    }
    return moments.momentType().flatMap(type -> TypeWidening.of(known, type)).orElse(known);
  }

  /** Whether a column declared as {@code timestamp} holds instants. */
  boolean isZoned() {
    return moments.momentType().filter(type -> type.kind() == TypeKind.TIMESTAMPTZ).isPresent();
  }

  /** Fails if one of the values has two possible meanings when read as this type. */
  void requireCertain(DataType type) {
    Problem doubt = isNumber(type) ? numberDoubt : isMoment(type) ? dateDoubt : null;
    if (doubt != null) {
      throw new TidemarkException(doubt);
    }
  }

  /** Returns a warning if the column became text although most values are numbers or dates. */
  Optional<Problem> nearMiss(EntityKey key) {
    boolean isNumbers = numberLike >= dateLike;
    long alike = Math.max(numberLike, dateLike);
    ExampleValue stray = isNumbers ? numbers.stray() : moments.stray();
    ExampleValue shown = stray == null && isNumbers ? spaced : stray;
    boolean isAmounts = isNumbers && amount != null;
    shown = isAmounts ? amount : shown;
    if (shown == null || codes || 4 * alike < 3 * values) {
      return Optional.empty();
    }
    String fix = "correct the value, set 'null_string', or ";
    if (isAmounts) {
      fix = "save the column as plain numbers; or convert it in the pipeline's SQL, and ";
    } else if (alike == values) {
      fix =
          stray == null
              ? ""
              : isNumbers ? "set 'decimal_separator', or " : "set 'date_format', or ";
    }
    fix += (isAmounts ? "declare it as varchar" : "declare the column's type") + " under 'columns'";
    String what = BadRowException.subject(name) + " of " + key + " is read as text, not as ";
    what += (isNumbers ? "numbers" : "dates") + ", since it holds " + Problem.quote(shown.text());
    return Optional.of(new Problem(ErrorCode.READ_AS_TEXT, what, shown.place(), fix));
  }

  static boolean isNumber(DataType type) {
    return Set.of(TypeKind.BIGINT, TypeKind.DOUBLE, TypeKind.DECIMAL)
        .contains(type.kind().family());
  }

  static boolean isMoment(DataType type) {
    return type.kind() == TypeKind.DATE || type.kind().isTimestamp();
  }
}
