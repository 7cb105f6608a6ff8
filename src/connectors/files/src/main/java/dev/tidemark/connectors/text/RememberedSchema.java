package dev.tidemark.connectors.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeNames;
import java.util.Map;

/**
 * The column types and formats that earlier runs found. State stores this record as JSON.
 *
 * @param declared whether the source had the option {@code columns}
 * @param columns each column's type, in order; the type is empty until a row has been seen
 * @param evidence the format that the files showed, by {@link AmbiguousValueInference#stateKey}
 */
record RememberedSchema(
    int format, boolean declared, Map<String, String> columns, Map<String, FormatChoice> evidence) {
  static final int FORMAT = 1;

  static RememberedSchema parse(String text, ReadSpec read) {
    if (text.isEmpty()) {
      return new RememberedSchema(FORMAT, false, Map.of(), Map.of());
    }
    try {
      RememberedSchema schema = TextDialect.JSON.readValue(text, RememberedSchema.class);
      if (schema.format != FORMAT) {
        throw new IllegalArgumentException();
      }
      schema.columns.values().stream()
          .filter(name -> !name.isEmpty())
          .forEach(RememberedSchema::typeOf);
      return schema;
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
