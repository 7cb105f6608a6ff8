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
    DataType held = table.parse(column.type()).orElse(null);
    DataType offered = table.parse(column.stagedType()).orElse(null);
    if (held == null || offered == null) {
      return Optional.empty();
    }
    if (held.equals(offered)) {
      return lengthen(column.type(), column.stagedType());
    }
    // A database that lacks the wider type would spell it as text, which is no widening.
    DataType wider = TypeWidening.of(held, offered).orElse(held);
    if (wider.equals(held)) {
      return Optional.empty();
    }
    String type = table.typeOf(Column.of(column.name(), wider));
    return table.parse(type).filter(wider::equals).map(exact -> type);
  }

  /**
   * The type stays what it is where it can, since one of a fixed length would pad the values that
   * it has.
   */
  private static Optional<String> lengthen(String held, String offered) {
    long room = room(offered);
    if (room(held) < 0 || room <= room(held) || held.matches("(?i)binary ?\\(.*")) {
      return Optional.empty();
    }
    return Optional.of(
        room == Long.MAX_VALUE || held.matches("(?i)n?char(acter)? ?\\(.*")
            ? offered
            : held.replaceFirst("\\(\\d+\\)", "(" + room + ")"));
  }

  /** A length, or the digits of a second; below zero for a type that has neither. */
  private static long room(String type) {
    Matcher sized = SIZED.matcher(type);
    return sized.matches()
        ? Long.parseLong(sized.group(1))
        : UNLIMITED.matcher(type).matches() ? Long.MAX_VALUE : -1;
  }
}
