package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Schema;
import java.util.List;

/**
 * What one pass over a set of text files shows.
 *
 * @param columns none if there is nothing to tell them from
 * @param files one for each file given, in the same order
 * @param memory what the next survey of the entity needs to agree with this one, as JSON
 */
public record InferredTextSchema(
    Schema columns, List<Entry> files, String memory, long records, List<Problem> warnings) {

  /**
   * What reading one file needs.
   *
   * @param spelling JSON, and the same for files that are written alike
   * @param pieces in order; just {@link TextFileRange#WHOLE} if the file is small or cannot be cut
   */
  public record Entry(String spelling, List<TextFileRange> pieces) {}

  /**
   * Reads each file once.
   *
   * @param remembered an earlier survey's memory, or empty
   * @param pieceBytes about how large a piece should be
   */
  public static InferredTextSchema of(
      ReadSpec read, List<TextFile> files, String remembered, long pieceBytes) {
    TextSchemaInferrer surveyor =
        new TextSchemaInferrer(read, RememberedSchema.parse(remembered, read), pieceBytes);
    surveyor.addAll(files);
    return surveyor.finish();
  }
}
