package dev.tidemark.connectors.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeNames;
import java.util.Map;

/**
 * What the files of earlier runs showed. State keeps it, as JSON.
 *
 * @param declared whether the project had {@code columns}
 * @param columns the type of each, in order; empty until there has been a row to tell it from
 * @param evidence for each column and topic, which of two readings the files were written in
 */
record RememberedSchema(
    int format, boolean declared, Map<String, String> columns, Map<String, FormatChoice> evidence) {
  static final int FORMAT = 1;

  static RememberedSchema parse(String text, ReadSpec read) {
    if (text.isEmpty()) {
      return new RememberedSchema(FORMAT, false, Map.of(), Map.of());
    }
    try {
      RememberedSchema memory = TextDialect.JSON.readValue(text, RememberedSchema.class);
      if (memory.format != FORMAT) {
        throw new IllegalArgumentException();
      }
      memory.columns.values().stream()
          .filter(name -> !name.isEmpty())
          .forEach(RememberedSchema::typeOf);
      return memory;
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new TidemarkException(
              ErrorCode.UNREADABLE_STATE,
              "the column types that state holds for "
                  + read.key()
                  + " are damaged, or from a later version",
              "upgrade Tidemark, or reset the entity")
          .because(e);
    }
  }

  static DataType typeOf(String name) {
    return TypeNames.parse(name).orElseThrow(IllegalArgumentException::new);
  }

  String toJson() {
    return TextDialect.JSON.valueToTree(this).toString();
  }
}
