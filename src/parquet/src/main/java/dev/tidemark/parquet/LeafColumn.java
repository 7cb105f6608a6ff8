package dev.tidemark.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * A Parquet column that holds values, as opposed to a group of other columns.
 *
 * @param name the name of the top-level column that this column belongs to
 * @param repetition the highest repetition level, which is 0 outside lists and maps
 * @param definition the definition level of a value that is not NULL
 */
record LeafColumn(String name, SchemaElement element, int repetition, int definition) {
  private static final int MAX_DEPTH = 200;

  /** Returns the leaf columns, in the order of a row group's column chunks. */
  static List<LeafColumn> of(FileMetaData footer) throws IOException {
    List<LeafColumn> leaves = new ArrayList<>();
    Iterator<SchemaElement> elements = footer.getSchema().iterator();
    if (elements.hasNext()) {
      addChildren(new LeafColumn("", elements.next(), 0, 0), 0, elements, leaves);
    }
    return leaves;
  }

  private static void addChildren(
      LeafColumn parent, int depth, Iterator<SchemaElement> elements, List<LeafColumn> leaves)
      throws IOException {
    for (int i = 0; i < parent.element().getNum_children(); i++) {
      if (!elements.hasNext() || depth > MAX_DEPTH) {
        throw new IOException("its schema is damaged");
      }
      SchemaElement element = elements.next();
      FieldRepetitionType repeats = element.getRepetition_type();
      String name = depth == 0 ? element.getName() : parent.name();
      int repetition = parent.repetition() + (repeats == FieldRepetitionType.REPEATED ? 1 : 0);
      int definition = parent.definition() + (repeats == FieldRepetitionType.REQUIRED ? 0 : 1);
      LeafColumn child = new LeafColumn(name, element, repetition, definition);
      if (element.getNum_children() == 0 && element.isSetType()) {
        leaves.add(child);
      }
      addChildren(child, depth + 1, elements, leaves);
    }
  }

  Type type() {
    return element.getType();
  }

  /** Returns the bytes in one value, or 0 if the length varies. A boolean counts as one byte. */
  int width() {
    return switch (type()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> Long.BYTES + Integer.BYTES;
      case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
      case BYTE_ARRAY -> 0;
    };
  }
}
