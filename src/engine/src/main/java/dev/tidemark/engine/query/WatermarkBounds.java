package dev.tidemark.engine.query;

import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.FileLine;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The comparisons of a cursor with {@code watermark()} in a pipeline's SQL. */
public interface WatermarkBounds extends Serializable {
  String column();

  FileLine place();

  /** Whether a comparison limits the cursor from above. */
  boolean hasCeiling();

  /** The cursor values that satisfy the comparisons. A comparison with NULL allows every value. */
  Interval evaluate(CursorType type, @Nullable CursorValue watermark);
}
