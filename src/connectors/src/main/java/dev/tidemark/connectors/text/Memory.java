package dev.tidemark.connectors.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.TypeNames;
import java.util.Map;

/**
 * What the files of earlier runs showed. State keeps it, as JSON.
 *
 * @param declared whether the project had {@code columns}
 * @param columns the type of each, in order; empty until there has been a row to tell it from
 * @param evidence for each column and topic, which of two readings the files were written in
 */
record Memory(
    int format, boolean declared, Map<String, String> columns, Map<String, Choice> evidence) {
  static final int FORMAT = 1;

  static Memory parse(String text, ReadSpec read) {
    if (text.isEmpty()) {
      return new Memory(FORMAT, false, Map.of(), Map.of());
    }
    try {
      Memory memory = Spelling.JSON.readValue(text, Memory.class);
      if (memory.format != FORMAT) {
        throw new IllegalArgumentException();
      }
      memory.columns.values().stream().filter(name -> !name.isEmpty()).forEach(Memory::typeOf);
      return memory;
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new TidemarkException(
              Code.UNREADABLE_STATE,
              "the column types that state holds for "
                  + read.key()
                  + " are damaged, or from a later version",
              null,
              "upgrade Tidemark, or reset the entity")
          .because(e);
    }
  }

  static DataType typeOf(String name) {
    return TypeNames.parse(name).orElseThrow(IllegalArgumentException::new);
  }

  String toJson() {
    return Spelling.JSON.valueToTree(this).toString();
  }
}
