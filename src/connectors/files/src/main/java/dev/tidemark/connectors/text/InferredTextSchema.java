package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Schema;
import java.util.List;

/**
 * The result of inspecting a set of files: their columns, and how to read each file.
 *
 * @param columns empty if the files show no columns
 * @param files one entry for each file, in the same order
 * @param state JSON that the next run needs in order to choose the same types
 */
public record InferredTextSchema(
    Schema columns, List<Entry> files, String state, long records, List<Problem> warnings) {

  /**
   * Describes how to read one file.
   *
   * @param dialect a {@link TextDialect} as JSON, which is equal for files that are written alike
   * @param pieces in order; just {@link TextFileRange#WHOLE} if the file is small or cannot be cut
   */
  public record Entry(String dialect, List<TextFileRange> pieces) {}

  /**
   * Reads each file once.
   *
   * @param remembered the state from an earlier run, or empty
   * @param pieceBytes the approximate size of a piece
   */
  public static InferredTextSchema of(
      ReadSpec read, List<TextFile> files, String remembered, long pieceBytes) {
    TextSchemaInferrer inferrer =
        new TextSchemaInferrer(read, RememberedSchema.parse(remembered, read), pieceBytes);
    inferrer.addAll(files);
    return inferrer.finish();
  }
}
