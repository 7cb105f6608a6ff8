package dev.tidemark.connectors.text;

import dev.tidemark.spi.type.ColumnDeclaration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How each column of one file is written and declared, found by its name in any letter case. */
final class ColumnFormats {
  private final Set<String> commas = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> monthFirst = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, ColumnDeclaration> declared =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  ColumnFormats(TextFile file, TextDialect spelling) {
    commas.addAll(spelling.commas());
    monthFirst.addAll(spelling.monthFirst());
    file.read().columns().forEach(entry -> declared.putIfAbsent(entry.name(), entry));
  }

  boolean hasDecimalComma(String column) {
    return commas.contains(column);
  }

  boolean hasMonthFirst(String column) {
    return monthFirst.contains(column);
  }

  @Nullable ColumnDeclaration declaration(String column) {
    return declared.get(column);
  }
}
