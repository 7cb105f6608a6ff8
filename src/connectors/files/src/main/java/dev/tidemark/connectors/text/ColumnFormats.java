package dev.tidemark.connectors.text;

import dev.tidemark.spi.type.ColumnDeclaration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Holds the formats of one file's columns, by name in any letter case, and their parsers. */
final class ColumnFormats {
  final Set<String> commas = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  final Set<String> monthFirst = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  final Map<String, ColumnDeclaration> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  final NumberParser numberParser = new NumberParser();
  final TimestampParser dateParser;

  ColumnFormats(TextFile file, TextDialect dialect) {
    dateParser = new TimestampParser(TextOptions.patterns(file.options()));
    commas.addAll(dialect.commas());
    monthFirst.addAll(dialect.monthFirst());
    file.read().columns().forEach(entry -> declared.putIfAbsent(entry.name(), entry));
  }
}
