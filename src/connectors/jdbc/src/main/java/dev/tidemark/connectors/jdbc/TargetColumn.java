package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Pairs a staged column with the target column that receives its values.
 *
 * @param stagedType the type in the stage's DDL
 * @param type the type in the target's DDL
 */
public record TargetColumn(Column staged, String stagedType, String name, String type) {
  /** Returns the SQL of each staged value, by the quoted name of its target column. */
  public static Map<String, String> stagedValues(TargetTable table, List<TargetColumn> columns) {
    Map<String, String> values = new LinkedHashMap<>();
    columns.forEach(column -> values.put(column.quoted(), column.stagedValue(table)));
    return values;
  }

  /** Returns the list of a SET clause. {@code prefix} goes before each column name. */
  public static String assignments(Map<String, String> values, String prefix) {
    return Strings.list(values.entrySet(), set -> prefix + set.getKey() + " = " + set.getValue());
  }

  /** Whether a database type holds text. */
  static boolean isText(String type) {
    return type.matches("(?i)(?!enum|set)[^(]*(text|char|clob).*") && !type.endsWith("[]");
  }

  /** Returns the same target column, paired with a different staged column. */
  TargetColumn withStagedName(String stagedName) {
    return new TargetColumn(staged.named(stagedName), stagedType, name, type);
  }

  /** Returns the kind of the target's type, or the staged kind if that type is not known. */
  TypeKind kindIn(TargetTable table) {
    return table.parse(type).map(DataType::kind).orElse(staged.kind());
  }

  /** Returns the kind that a column has in the stage, even if it travels in its wire format. */
  static TypeKind stagedKind(Column staged, TargetTable table) {
    return staged.kind() == TypeKind.WIRE
        ? table.parse(table.typeOf(staged)).map(DataType::kind).orElse(TypeKind.WIRE)
        : staged.kind();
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

  /** Returns the SQL of the value in the target. */
  public String targetValue() {
    return "t." + quoted();
  }

  /** Returns the SQL of the staged value, cast to the target's type. */
  public String stagedValue(TargetTable table) {
    String value = "s." + stagedQuoted();
    return needsCast() ? table.cast(value, type) : value;
  }
}
