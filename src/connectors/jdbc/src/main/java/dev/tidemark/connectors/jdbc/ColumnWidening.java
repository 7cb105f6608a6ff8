package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeWidening;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the wider type that {@code schema_policy: evolve} gives a column. */
final class ColumnWidening {
  private static final Pattern SIZED =
      Pattern.compile(
          "(?i)(?:n?(?:var)?char|character(?: varying)?|(?:var)?binary(?:"
              + " varying)?|time(?:stamp)?|datetime(?:2|offset)?) ?\\((\\d+)\\).*");
  private static final Pattern UNLIMITED =
      Pattern.compile(
          "(?i)(?:long)?(?:text|blob)\\b.*|character varying|varchar|bytea|.*large"
              + " object.*|.*\\(max\\).*|time(?:stamp)? with(?:out)? time zone");

  private ColumnWidening() {}

  static Optional<String> widen(TableDefinition table, TargetColumn column) {
    DataType current = table.parse(column.type()).orElse(null);
    DataType staged = table.parse(column.stagedType()).orElse(null);
    if (current == null || staged == null) {
      return Optional.empty();
    }
    if (current.equals(staged)) {
      return lengthen(column.type(), column.stagedType());
    }
    // A database that lacks the wider type would use text instead, which is not a widening.
    DataType wider = TypeWidening.of(current, staged).orElse(current);
    if (wider.equals(current)) {
      return Optional.empty();
    }
    String type = table.typeOf(Column.of(column.name(), wider));
    return table.parse(type).filter(wider::equals).map(exact -> type);
  }

  /** Keeps the base type if possible, because a fixed-length type would pad existing values. */
  private static Optional<String> lengthen(String current, String staged) {
    long needed = capacity(staged);
    if (capacity(current) < 0
        || needed <= capacity(current)
        || current.matches("(?i)binary ?\\(.*")) {
      return Optional.empty();
    }
    return Optional.of(
        needed == Long.MAX_VALUE || current.matches("(?i)n?char(acter)? ?\\(.*")
            ? staged
            : current.replaceFirst("\\(\\d+\\)", "(" + needed + ")"));
  }

  /** Returns a type's length or its fractional digits of a second, or -1 if it has neither. */
  private static long capacity(String type) {
    Matcher sized = SIZED.matcher(type);
    return sized.matches()
        ? Long.parseLong(sized.group(1))
        : UNLIMITED.matcher(type).matches() ? Long.MAX_VALUE : -1;
  }
}
