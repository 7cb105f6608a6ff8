package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A staged column, and the column of the target that takes it.
 *
 * @param stagedType as the stage's DDL spells it
 * @param type as the target's does
 */
public record TargetColumn(Column staged, String stagedType, String name, String type) {
  /** The offered values, by the quoted name of the target's column. */
  public static Map<String, String> offers(TargetTable table, List<TargetColumn> columns) {
    Map<String, String> values = new LinkedHashMap<>();
    columns.forEach(column -> values.put(column.quoted(), column.offered(table)));
    return values;
  }

  /** What follows SET. {@code prefix} goes before each column. */
  public static String assignments(Map<String, String> values, String prefix) {
    return Strings.list(values.entrySet(), set -> prefix + set.getKey() + " = " + set.getValue());
  }

  /** Whether a database's type is one for text. */
  static boolean isText(String type) {
    return type.matches("(?i)(?!enum|set)[^(]*(text|char|clob).*") && !type.endsWith("[]");
  }

  /** The same column of the target, given another of the stage. */
  TargetColumn from(String stagedName) {
    return new TargetColumn(staged.named(stagedName), stagedType, name, type);
  }

  /** Returns the kind of the target's type, or the staged kind if that type is not known. */
  TypeKind kindIn(TargetTable table) {
    return table.parse(type).map(DataType::kind).orElse(staged.kind());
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
  public String offered(TargetTable table) {
    String value = "s." + stagedQuoted();
    return needsCast() ? table.cast(value, type) : value;
  }
}
