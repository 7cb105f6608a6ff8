package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Adds the {@link StagingArea#TAG} column to the rows of one attempt to stage a split. */
public final class AttemptTags {
  private final Schema tagged;
  private final long first;
  private final Vector tags = new Vector(DataType.of(TypeKind.BIGINT));
  private long rows;

  /** {@code tagged} ends with the tag's column. */
  public AttemptTags(Schema tagged, int split, int attempt) {
    this.tagged = tagged;
    first = StagingArea.firstTag(split, attempt);
  }

  /** Returns the batch with a tag column added. The result is valid until the next call. */
  public Batch add(Batch batch) {
    StagingArea.requireRoom(rows + batch.rows());
    tags.clear();
    while (tags.size() < batch.rows()) {
      tags.addLong(first + rows++);
    }
    Stream<Vector> values = IntStream.range(0, tagged.size() - 1).mapToObj(batch::vector);
    return new Batch(tagged, Stream.concat(values, Stream.of(tags)).toList());
  }

  /** Returns the high bits that all tags of this attempt share. */
  long attempt() {
    return first >> StagingArea.ROW_BITS;
  }

  long rows() {
    return rows;
  }
}
