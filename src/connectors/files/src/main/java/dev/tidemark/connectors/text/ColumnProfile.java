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
  private final TypeEvidence dates = new TypeEvidence();
  private long values;
  private boolean booleans = true;
  private boolean codes;

  private long numberLike;
  private long dateLike;

  private @Nullable ExampleValue spaced;
  private @Nullable ExampleValue amount;
  private @Nullable Problem numberError;
  private @Nullable Problem dateError;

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
  void add(
      AmbiguousValueInference inference, FormatChoice choice, @Nullable ExampleValue ambiguous) {
    Problem refusal =
        ambiguous == null || choice.isDecided() ? null : inference.ambiguityError(name, ambiguous);
    if (inference instanceof DecimalMarkInference read) {
      numbers.append(read.statistics(choice), 0);
      numberLike += read.nearFits();
      codes |= read.hasCodes();
      spaced = spaced == null ? read.spaced() : spaced;
      amount = amount == null ? read.amount() : amount;
      numberError = numberError == null ? refusal : numberError;
    } else {
      dates.append(inference.statistics(choice), 0);
      dateLike += inference.nearFits();
      dateError = dateError == null ? refusal : dateError;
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
    if (dates.count() == values) {
      return dates.dateTimeType().orElse(DataType.TEXT);
    }
    return numbers.count() == values && (spaced == null || numbers.hasDecimalMark())
        ? numbers.numberType()
        : DataType.TEXT;
  }

  /** Returns the type from earlier runs, widened only if the new values need that. */
  DataType widen(DataType known) {
    if (isNumber(known)) {
      return numbers.numberTypeFrom(known);
    }
    return dates.dateTimeType().flatMap(type -> TypeWidening.of(known, type)).orElse(known);
  }

  /** Whether a column declared as {@code timestamp} holds instants. */
  boolean isZoned() {
    return dates.dateTimeType().filter(type -> type.kind() == TypeKind.TIMESTAMPTZ).isPresent();
  }

  /** Fails if one of the values has two possible meanings when read as this type. */
  void requireUnambiguous(DataType type) {
    Problem error = isNumber(type) ? numberError : isDateTime(type) ? dateError : null;
    if (error != null) {
      throw new TidemarkException(error);
    }
  }

  /** Returns a warning if the column became text although most values are numbers or dates. */
  Optional<Problem> readAsTextWarning(EntityKey key) {
    boolean isNumbers = numberLike >= dateLike;
    long nearFits = Math.max(numberLike, dateLike);
    ExampleValue misfit = isNumbers ? numbers.firstMisfit() : dates.firstMisfit();
    ExampleValue shown = misfit == null && isNumbers ? spaced : misfit;
    boolean isAmounts = isNumbers && amount != null;
    shown = isAmounts ? amount : shown;
    if (shown == null || codes || 4 * nearFits < 3 * values) {
      return Optional.empty();
    }
    String fix = "correct the value, set 'null_string', or ";
    if (isAmounts) {
      fix = "save the column as plain numbers; or convert it in the pipeline's SQL, and ";
    } else if (nearFits == values) {
      fix =
          misfit == null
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

  static boolean isDateTime(DataType type) {
    return type.kind() == TypeKind.DATE || type.kind().isTimestamp();
  }
}
