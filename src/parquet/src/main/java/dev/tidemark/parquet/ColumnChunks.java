package dev.tidemark.parquet;

import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;

/** Finds where the column chunks that a footer describes are stored. */
public final class ColumnChunks {
  private ColumnChunks() {}

  /** Returns the offset of the chunk's first page, which may be its dictionary. */
  public static long startOf(ColumnChunk chunk) {
    ColumnMetaData column = chunk.getMeta_data();
    long dictionary = column.getDictionary_page_offset();
    long data = column.getData_page_offset();
    return dictionary > 0 ? Math.min(dictionary, data) : data;
  }

  /** Returns whether every chunk is described in the footer and stored in the same file. */
  public static boolean areInFile(RowGroup group) {
    return group.getColumns().stream()
        .allMatch(chunk -> chunk.isSetMeta_data() && !chunk.isSetFile_path());
  }
}
