package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Identifiers;
import java.util.List;

/**
 * A staged column, and the column of the target that takes it.
 *
 * @param stagedType as the stage's DDL spells it
 * @param type as the target's does
 */
public record TargetColumn(Column staged, String stagedType, String name, String type) {
  /**
   * What follows SET to write the offered values. {@code prefix} goes before each of the target's
   * columns.
   */
  public static String assignments(Table table, List<TargetColumn> values, String prefix) {
    return values.stream()
        .map(column -> prefix + column.quoted() + " = " + column.offered(table))
        .collect(joining(", "));
  }

  public String quoted() {
    return Identifiers.quote(name);
  }

  public String stagedQuoted() {
    return Identifiers.quote(staged.name());
  }

  public boolean needsCast() {
    return !stagedType.equalsIgnoreCase(type);
  }

  /** The target's value. */
  public String held() {
    return "t." + quoted();
  }

  /** The staged value, in the target's type. */
  public String offered(Table table) {
    String value = "s." + stagedQuoted();
    return needsCast() ? table.cast(value, type) : value;
  }
}
